/* Runs one case of the self-test on a device, with every array in host memory. */
#include "selftest/run.h"

#include "selftest/numbers.h"

#include <string.h>

static atx_status make_image(const trial *test, atx_device *device, atx_image **image) {
    atx_device_details details = ATX_DEVICE_DETAILS();
    const atx_status status = atx_device_info(device, &details);
    if (status != ATX_OK)
        return status;
    const atx_array *smaller[TRIAL_LEVELS - 1];
    for (int level = 1; level < TRIAL_LEVELS; level++)
        smaller[level - 1] = &test->texels[level].array;
    atx_image_options options =
        ATX_IMAGE_OPTIONS(.precision = test->sampler.precision, .layered = test->layers > 0,
                          .levels = test->levels,
                          .level_texels = test->levels > 1 ? smaller : NULL);
    if (test->in_place && details.threads > 0)
        return atx_image_wrap(device, &test->texels[0].array, &options, image);
    /* A GPU cannot wrap host memory, but reads a writable image with the same code. */
    if (test->in_place && test->levels == 1 && test->sampler.filter != ATX_SPLINE)
        options.access = ATX_WRITABLE;
    return atx_image_create(device, &test->texels[0].array, &options, image);
}

static atx_status call(const trial *test, atx_texture *texture, const atx_array *values) {
    static const char *const formulas[] = {"u + 0.1*sin(9*u)", "u + 0.1*sin(9*v), v*exp(u) - 0.2",
                                           "u + 0.1*sin(9*v), v*exp(w) - 0.2, sqrt(u + w)"};
    atx_map map = ATX_MAP(.kind = ATX_MAP_PERSPECTIVE, .matrix = test->matrix);
    switch (test->call) {
    case CALL_POINTS: return atx_sample(texture, &test->points.array, values, NULL);
    case CALL_LOD:
        return atx_sample_lod(texture, &test->points.array, &test->lods.array, values, NULL);
    case CALL_AFFINE: map.kind = ATX_MAP_AFFINE; break;
    case CALL_FORMULA:
        map = ATX_MAP(.kind = ATX_MAP_FORMULA, .formula = formulas[test->rank - 1]);
        break;
    default: break;
    }
    return atx_warp(texture, &map, values, &ATX_OPTIONS(.antialias = test->call == CALL_ANTIALIAS));
}

/* The values start as a pattern, so that one that is never written shows. */
static bool allocate_values(const trial *test, grid *values) {
    const bool packed = is_packed(test->result.type);
    values->array = test->result;
    values->array.channels = packed ? 1 : test->result.channels;
    if (!grid_allocate(values, "the self-test"))
        return false;
    memset(values->array.data, 0x7B, grid_count(values) * (size_t)values->array.stride[0]);
    values->array.channels = test->result.channels;
    if (packed)
        values->array.channel_stride = 0;
    return true;
}

bool trial_run(const trial *test, atx_device *device, trial_outcome *outcome) {
    *outcome = (trial_outcome){.details = ATX_TEXTURE_DETAILS()};
    if (!allocate_values(test, &outcome->values)) {
        phrase_add(&outcome->error, "not enough memory");
        return false;
    }
    atx_image *image = NULL;
    atx_texture *texture = NULL;
    const bool ok = make_image(test, device, &image) == ATX_OK &&
                    atx_texture_create(image, &test->sampler, &texture) == ATX_OK &&
                    call(test, texture, &outcome->values.array) == ATX_OK &&
                    atx_texture_info(texture, &outcome->details) == ATX_OK;
    if (!ok)
        phrase_add(&outcome->error, "%s", atx_last_error());
    atx_texture_release(texture);
    atx_image_release(image);
    return ok;
}
