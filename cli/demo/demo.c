/* The demo: warps a picture by a formula, on the best device here, and says how that went.
 * Usage: anytex-demo FOLDER [IMAGE] */
#include "io/reader.h"
#include "io/writer.h"
#include "scene.h"

#include <anytex/anytex.h>
#include <limits.h>
#include <time.h>

#define FORMULA "u + 0.03*sin(20*v), v + 0.02*sin(30*u)"
#define EXTENSION (ANYTEX_HAVE_PNG ? ".png" : ".npy")

enum { WIDTH = 1000, HEIGHT = 500, TIMED_RUNS = 20 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool save(const char *label, const char *folder, const char *name, const grid *picture) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s%s", folder, name, EXTENSION) >= (int)sizeof path)
        return FAIL("%s: the folder's name is too long", folder);
    write_target target;
    if (!target_of_name(path, &target) || !grid_write(&target, picture))
        return false;
    printf("%-8s %s (%s)\n", label, path, grid_size_text(picture).text);
    return true;
}

static bool draw_picture(const char *folder, grid *picture) {
    picture->array = ATX_ARRAY(.type = ATX_U8, .rank = 2, .size = {SCENE_WIDTH, SCENE_HEIGHT},
                               .channels = SCENE_CHANNELS);
    if (!grid_allocate(picture, "the picture"))
        return false;
    scene_draw(picture->array.data);
    return save("Input:", folder, "demo-input", picture);
}

static bool read_picture(const char *path, grid *picture) {
    if (!grid_read(path, &(read_options){.channels_last = true}, picture))
        return false;
    if (picture->array.rank != 2)
        return FAIL("%s: the demo takes a picture, or an .npy of shape (H, W, channels)", path);
    printf("Input:   %s (%s)\n", path, grid_size_text(picture).text);
    return true;
}

/* The texture keeps its image and device alive, so their handles can go at once. */
static bool make_texture(const grid *picture, atx_texture **texture) {
    atx_device *device = NULL;
    atx_image *image = NULL;
    atx_device_details details = ATX_DEVICE_DETAILS();
    atx_sampler sampler = ATX_SAMPLER(.filter = ATX_LINEAR, .address = {ATX_CLAMP, ATX_CLAMP});
    bool ok = succeeded(atx_device_open("auto", &device), "cannot open the device") &&
              succeeded(atx_device_info(device, &details), "cannot describe the device") &&
              succeeded(atx_image_create(device, &picture->array, NULL, &image),
                        "cannot make the image") &&
              succeeded(atx_texture_create(image, &sampler, texture), "cannot make the texture");
    atx_image_release(image);
    atx_device_release(device);
    if (ok)
        printf("Device:  %s (%s)\n", details.name, details.description);
    return ok;
}

/* The first run is a warm-up: it starts threads, or compiles the formula for a GPU. */
static bool time_warp(atx_texture *texture, const grid *output) {
    atx_map map = ATX_MAP(.kind = ATX_MAP_FORMULA, .formula = FORMULA);
    double best = 0;
    for (int run = 0; run <= TIMED_RUNS; run++) {
        double start = now();
        if (!succeeded(atx_warp(texture, &map, &output->array, NULL), "cannot warp"))
            return false;
        double seconds = now() - start;
        best = run <= 1 || seconds < best ? seconds : best;
    }
    atx_texture_details details = ATX_TEXTURE_DETAILS();
    if (!succeeded(atx_texture_info(texture, &details), "cannot describe the texture"))
        return false;
    printf("Warp:    %s\n", FORMULA);
    printf("Path:    %s%s (%s)\n", atx_path_name(details.last_path),
           details.last_fused ? ", with the formula fused" : "", details.reason);
    printf("Speed:   %.2f ms, %.0f megapixels a second (best of %d, into host memory)\n",
           1e3 * best, 1e-6 * WIDTH * HEIGHT / best, TIMED_RUNS);
    return true;
}

int main(int argc, char **argv) {
    if (argc < 2 || argc > 3 || argv[1][0] == '-') {
        fputs("usage: anytex-demo FOLDER [IMAGE]\n", stderr);
        return 2;
    }
    const char *folder = argv[1];
    grid picture = {0}, output = {0};
    atx_texture *texture = NULL;
    bool ok = argc == 3 ? read_picture(argv[2], &picture) : draw_picture(folder, &picture);
    output.array = ATX_ARRAY(.type = picture.array.type, .rank = 2, .size = {WIDTH, HEIGHT},
                             .channels = picture.array.channels);
    output.kind = picture.kind;
    ok = ok && grid_allocate(&output, "the output") && make_texture(&picture, &texture) &&
         time_warp(texture, &output) && save("Wrote:", folder, "demo", &output);
    atx_texture_release(texture);
    grid_free(&output);
    grid_free(&picture);
    return ok ? 0 : 1;
}
