/* anytex render: draws volumes, with the ray caster in render/. */
#include "command.h"
#include "job/device.h"
#include "job/files.h"

#include "render/render.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { DEFAULT_SIZE = 640 };
_Static_assert((int)RENDER_MAX_SOURCES <= (int)MAX_OPERANDS, "the parser must keep every input");

/* Beyond this ratio of its sides, a texel is too thin to meet with a ray. */
static const double FLATTEST_TEXEL = 1000;

static bool read_size(const arguments *args, render_job *job) {
    int64_t size[ATX_MAX_RANK] = {DEFAULT_SIZE, DEFAULT_SIZE};
    int32_t rank = 2;
    if (!option_size(args, OPTION_SIZE, size, &rank))
        return false;
    job->width = (int32_t)size[0];
    job->height = (int32_t)size[1];
    return rank == 2 || FAIL("--size %s is %d-D; give a width and a height, as in 640x480",
                             args->value[OPTION_SIZE], rank);
}

static bool read_view(const arguments *args, render_job *job) {
    double angles[2] = {0, 0};
    int64_t count = 2;
    if (!option_numbers(args, OPTION_VIEW, angles, 2, &count))
        return false;
    job->has_view = args->value[OPTION_VIEW];
    job->azimuth = angles[0];
    job->elevation = angles[1];
    return count == 2 || FAIL("--view has %" PRId64 " number%s and needs two, in degrees, as in "
                              "--view 35,15",
                              count, plural(count));
}

/* Reads `each` numbers for every input, given once for all or for each in turn. */
static bool read_for_inputs(const arguments *args, option_id id, int each, double *numbers) {
    const int wanted = each * args->count;
    int64_t count = each;
    for (int i = 0; i < each; i++)
        numbers[i] = NAN;
    if (!option_numbers(args, id, numbers, wanted, &count))
        return false;
    if (count != each && count != wanted)
        return FAIL("%s has %" PRId64 " value%s and needs %d, for all inputs or for each",
                    option_name(id), count, plural(count), each);
    for (int64_t i = count; i < wanted; i++)
        numbers[i] = numbers[i - each];
    return true;
}

static bool read_windows(const arguments *args, render_job *job) {
    double ends[2 * RENDER_MAX_SOURCES], levels[RENDER_MAX_SOURCES];
    if (!read_for_inputs(args, OPTION_WINDOW, 2, ends) ||
        !read_for_inputs(args, OPTION_LEVEL, 1, levels))
        return false;
    for (int s = 0; s < job->count; s++)
        job->source[s].window = (render_window){ends[2 * s], ends[2 * s + 1], levels[s]};
    return !args->value[OPTION_LEVEL] || job->mode == RENDER_ISO ||
           FAIL("--level is for surfaces; add --mode iso, or use --window");
}

/* Gives the spacing as shares of the largest, since the picture does not depend on its unit. */
static bool read_spacing(const arguments *args, double *spacing) {
    int64_t count = 3;
    spacing[0] = spacing[1] = spacing[2] = 1;
    if (!option_numbers(args, OPTION_SPACING, spacing, 3, &count))
        return false;
    const double largest = fmax(fmax(fabs(spacing[0]), fabs(spacing[1])), fabs(spacing[2]));
    bool ok = count == 3;
    for (int axis = 0; axis < 3; axis++) {
        spacing[axis] /= largest;
        ok &= fabs(spacing[axis]) * FLATTEST_TEXEL >= 1;
    }
    return ok || FAIL("--spacing %s is not a texel's size; give three numbers within a factor of "
                      "%g of each other, as in 0.8,0.8,2.5",
                      args->value[OPTION_SPACING], FLATTEST_TEXEL);
}

/* A volume has three axes, so a fourth that the format does not name can only be the channels. */
static bool read_volume(const char *path, grid *texels, render_source *source) {
    if (!grid_read(path, &(read_options){0}, texels))
        return false;
    atx_array *array = &source->texels;
    *array = texels->array;
    source->name = path;
    if (array->rank == 4 && texels->axes == AXES_ALL_SPATIAL && array->size[0] <= 4) {
        array->rank = 3;
        array->channels = array->size[0];
        array->channel_stride = array->stride[0];
        memmove(array->size, array->size + 1, 4 * sizeof *array->size);
        memmove(array->stride, array->stride + 1, 4 * sizeof *array->stride);
    }
    return true;
}

/* The files have no geometry, so every input fills the first one's box. */
static void place_sources(const double *spacing, render_job *job) {
    for (int s = 0; s < job->count; s++) {
        for (int axis = 0; axis < 3; axis++) {
            double *row = job->source[s].placement[axis];
            row[axis] = 1 / (spacing[axis] * (double)job->source[0].texels.size[axis]);
            row[3] = 0.5;
        }
    }
}

static bool read_job(const arguments *args, grid *inputs, render_job *job) {
    if (args->count > RENDER_MAX_SOURCES)
        return FAIL("there are %d inputs, and a picture holds at most %d", args->count,
                    RENDER_MAX_SOURCES);
    job->count = args->count;
    double spacing[3];
    if (!option_choice(args, OPTION_MODE, &job->mode) ||
        !option_count(args, OPTION_THREADS, &job->threads) || !read_size(args, job) ||
        !read_view(args, job) || !read_windows(args, job) || !read_spacing(args, spacing))
        return false;
    for (int s = 0; s < job->count; s++)
        if (!read_volume(args->operand[s], &inputs[s], &job->source[s]))
            return false;
    render_outcome outcome;
    if (!render_accepts(job, &outcome))
        return FAIL("%s", outcome.error);
    place_sources(spacing, job);
    return true;
}

static bool prepare_picture(const write_target *target, const render_job *job, grid *picture) {
    picture->axes = AXES_CHANNELS_LAST;
    picture->array =
        ATX_ARRAY(.type = ATX_U8, .rank = 2, .size = {job->width, job->height}, .channels = 3);
    return grid_can_write(target, picture) && grid_allocate(picture, target->path);
}

static void warn_of_darkness(const render_job *job, const render_outcome *outcome,
                             const uint8_t *pixels) {
    bool explained = false, lit = false;
    for (int s = 0; s < job->count; s++) {
        if (outcome->unseen[s])
            report("warning: %s does not show, as it has no value above %s", job->source[s].name,
                   job->mode == RENDER_ISO ? "the level" : "the window's low end");
        explained |= outcome->unseen[s];
    }
    for (int64_t i = 0; i < (int64_t)3 * job->width * job->height && !lit; i++)
        lit = pixels[i] > 0;
    if (!lit && !explained)
        report("warning: the picture is black; check that the window is in the input's units, and "
               "that its colours are not black");
}

static bool draw(const arguments *args, const render_job *job, grid *picture) {
    atx_device *device;
    if (!succeeded(atx_device_open(args->value[OPTION_DEVICE], &device), "cannot open the device"))
        return false;
    render_outcome outcome;
    const bool ok = render_draw(device, job, picture->array.data, &outcome);
    atx_device_release(device);
    if (ok)
        warn_of_darkness(job, &outcome, picture->array.data);
    return ok || FAIL("%s", outcome.error);
}

static bool run_render(const arguments *args) {
    const char *path = args->value[OPTION_OUTPUT];
    grid inputs[RENDER_MAX_SOURCES] = {0}, picture = {0};
    render_job job = {0};
    write_target target;
    const bool ok = read_job(args, inputs, &job) &&
                    files_target(args, path, &png_format, &target) &&
                    prepare_picture(&target, &job, &picture) && draw(args, &job, &picture) &&
                    grid_write(&target, &picture);
    for (int s = 0; s < RENDER_MAX_SOURCES; s++)
        grid_free(&inputs[s]);
    grid_free(&picture);
    return ok;
}

const command render_command = {
    .rules = {"render",
              {"IN"},
              OPTION_BIT(OPTION_OUTPUT) | OPTION_BIT(OPTION_SIZE) | OPTION_BIT(OPTION_VIEW) |
                  OPTION_BIT(OPTION_MODE) | OPTION_BIT(OPTION_SPACING) | OPTION_BIT(OPTION_WINDOW) |
                  OPTION_BIT(OPTION_LEVEL) | OPTION_BIT(OPTION_DEVICE) | OPTION_BIT(OPTION_THREADS),
              .required = OPTION_BIT(OPTION_OUTPUT),
              .repeats = true},
    .summary = "Draw one or more volumes as a picture.",
    .description =
        "Each IN is an .npy of shape (D, H, W), or (D, H, W, 3 or 4) for RGB or RGBA; z is up. "
        "Up to four inputs, of any sizes and types, fill the same box, in grey, orange, blue and "
        "green. OUT is a PNG or an .npy of RGB bytes, 640x640 unless --size gives WxH.",
    .examples =
        {"anytex render volume.npy -o volume.png",
         "anytex render volume.npy labels.npy -o both.png --view 90,0 --size 400x300",
         "anytex render volume.npy -o surface.png --mode iso --level 0.5 --spacing 1,1,2.5"},
    .run = run_render,
};
