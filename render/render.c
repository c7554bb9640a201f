/* Checks a job, builds its scene, and hands that to the device. */
#include "camera.h"
#include "failure.h"
#include "slices.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *render_mode_name(render_mode mode) {
    static const char *const names[] = {"composite", "mip", "iso", "slices"};
    return mode >= 0 && mode <= RENDER_SLICES ? names[mode] : NULL;
}

/* ---- Checks ---- */

static bool check_source(const render_source *source, render_outcome *outcome) {
    const atx_array *texels = &source->texels;
    const render_window *window = &source->window;
    if (texels->rank != 3)
        return RENDER_FAIL(outcome, "%s: it is %d-D, and only a volume of three axes can be drawn",
                           source->name, texels->rank);
    if (texels->size[0] == 0 || texels->size[1] == 0 || texels->size[2] == 0)
        return RENDER_FAIL(outcome, "%s: it is empty, so there is nothing to draw", source->name);
    if (texels->channels != 1 && texels->channels != 3 && texels->channels != 4)
        return RENDER_FAIL(outcome, "%s: it has %" PRId64 " channels; give 1, 3 (RGB) or 4 (RGBA)",
                           source->name, texels->channels);
    if (fmax(fmax(fabs(window->low), fabs(window->high)), fabs(window->level)) >= RENDER_HUGE)
        return RENDER_FAIL(outcome, "%s: its window and level must be finite", source->name);
    if (window->low >= window->high)
        return RENDER_FAIL(outcome, "%s: its window runs from %g to %g; give the lower value first",
                           source->name, window->low, window->high);
    return true;
}

bool render_accepts(const render_job *job, render_outcome *outcome) {
    if (job->count < 1 || job->count > RENDER_MAX_SOURCES)
        return RENDER_FAIL(outcome, "there are %d volumes; give 1 to %d", job->count,
                           RENDER_MAX_SOURCES);
    if (!render_mode_name(job->mode))
        return RENDER_FAIL(outcome, "there is no mode %d", job->mode);
    if (job->width < 1 || job->height < 1 || job->width > RENDER_MAX_SIZE ||
        job->height > RENDER_MAX_SIZE)
        return RENDER_FAIL(outcome, "the picture's size is %dx%d; give 1 to %d pixels a side",
                           job->width, job->height, RENDER_MAX_SIZE);
    if (job->has_view && !(isfinite(job->azimuth) && fabs(job->elevation) <= 90))
        return RENDER_FAIL(outcome,
                           "the view is %g,%g; give a finite azimuth, and an elevation from -90 to "
                           "90 degrees",
                           job->azimuth, job->elevation);
    if (job->has_crossing && !isfinite(job->crossing[0] + job->crossing[1] + job->crossing[2]))
        return RENDER_FAIL(outcome, "the slices cross at %g,%g,%g; give a finite place",
                           job->crossing[0], job->crossing[1], job->crossing[2]);
    for (int s = 0; s < job->count; s++)
        if (!check_source(&job->source[s], outcome))
            return false;
    return true;
}

/* Four rays to a pixel take two steps to a texel, of eight taps each. Most end early. */
double render_taps(const render_job *job) {
    double steps = 1;
    for (int s = 0; s < job->count && job->mode != RENDER_SLICES; s++)
        for (int a = 0; a < 3; a++)
            steps = fmax(steps, 4 * (double)job->source[s].texels.size[a]);
    return 8 * steps * job->count * job->width * job->height;
}

/* ---- The scene ---- */

/* Later sources are usually overlays on earlier ones, so each counts for half as much as the one
 * before. One that does not show needs nothing cleared for it. */
static double bulk(const frame *shot, const volume *volumes, int s) {
    return volumes[s].unseen ? INFINITY : ldexp(volumes[s].share * shot->source[s].volume, -s);
}

/* A source's place in the scene: the smallest subject first, and of equal ones the last given. */
static int rank_by_bulk(const frame *shot, const volume *volumes, int count, int s) {
    int rank = 0;
    for (int other = 0; other < count; other++) {
        const double theirs = bulk(shot, volumes, other), ours = bulk(shot, volumes, s);
        rank += theirs < ours || (theirs == ours && other > s);
    }
    return rank;
}

static int64_t thinnest(const int64_t *size) {
    const int64_t across = size[0] < size[1] ? size[0] : size[1];
    return across < size[2] ? across : size[2];
}

static bool build_scene(atx_device *device, bool on_cpu, const render_job *job, volume *volumes,
                        scene *world, render_outcome *outcome) {
    frame shot;
    if (!camera_frame(job, &shot, outcome))
        return false;
    for (int s = 0; s < job->count; s++) {
        if (!volume_study(job, s, &volumes[s], outcome))
            return false;
        outcome->unseen[s] = volumes[s].unseen;
    }
    *world = (scene){.count = job->count,
                     .mode = job->mode,
                     .width = job->width,
                     .height = job->height,
                     .step = (float)shot.step,
                     .depth = (float)shot.depth};
    for (int s = 0; s < job->count; s++) {
        const int rank = rank_by_bulk(&shot, volumes, job->count, s);
        const look style = {.mode = job->mode,
                            .palette = s,
                            .coloured = job->source[s].texels.channels > 1,
                            .accompanied = job->count > 1,
                            .see_through = rank > 0,
                            .stride = shot.source[s].stride,
                            .thinnest = thinnest(job->source[s].texels.size)};
        scene_source *drawn = &world->source[rank];
        memcpy(drawn->placement, shot.source[s].placement, sizeof drawn->placement);
        drawn->texel = (float)shot.source[s].texel;
        if (!volume_upload(&volumes[s], &style, device, on_cpu, drawn, outcome))
            return false;
    }
    return true;
}

/* ---- Casting ---- */

static const char cuda[] = "cuda:";

bool render_has_caster(const atx_device *device) {
    atx_device_details details = ATX_DEVICE_DETAILS();
    return atx_device_info(device, &details) == ATX_OK &&
           (details.threads > 0 ||
            (RENDER_HAVE_CUDA && strncmp(details.name, cuda, strlen(cuda)) == 0));
}

static bool cast(const scene *world, const atx_device_details *device, const atx_texture *texture,
                 const render_job *job, uint8_t *pixels, render_outcome *outcome) {
#if RENDER_HAVE_CUDA
    if (strncmp(device->name, cuda, strlen(cuda)) == 0)
        return cast_on_cuda(world, (int)strtol(device->name + strlen(cuda), NULL, 10), pixels,
                            outcome);
#endif
    if (device->threads == 0)
        return RENDER_FAIL(outcome, "%s has no ray caster; draw on the CPU instead", device->name);
    atx_texture_details details = ATX_TEXTURE_DETAILS();
    if (!render_check(atx_texture_info(texture, &details), device->name, outcome))
        return false;
    const bool is_limited = job->threads > 0 && job->threads < device->threads;
    cast_on_cpu(world, job, details.path, is_limited ? job->threads : device->threads, pixels);
    return true;
}

bool render_draw(atx_device *device, const render_job *job, uint8_t *pixels,
                 render_outcome *outcome) {
    *outcome = (render_outcome){0};
    atx_device_details details = ATX_DEVICE_DETAILS();
    volume volumes[RENDER_MAX_SOURCES] = {0};
    scene world;
    const bool ok = render_accepts(job, outcome) &&
                    render_check(atx_device_info(device, &details), "the device", outcome) &&
                    build_scene(device, details.threads > 0, job, volumes, &world, outcome) &&
                    (job->mode == RENDER_SLICES
                         ? slices_draw(job, volumes, pixels, outcome)
                         : cast(&world, &details, volumes[0].values, job, pixels, outcome));
    for (int s = 0; s < RENDER_MAX_SOURCES; s++)
        volume_free(&volumes[s]);
    return ok;
}
