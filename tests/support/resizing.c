#include "support/resizing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "oracle/resize.h"
#include "support/cases.h"
#include "support/judge.h"

enum { ORACLE_TAPS = 60000, ORACLE_ELEMENTS = 150 };

grid resize_on(const target *t, const scene *s, atx_options options, atx_path *path) {
    held_texture held;
    grid result = s->output;
    options.threads = s->threads;
    if (hold_texture(t, &s->texels, s->texel_storage, &s->sampler, &held)) {
        buffer output = buffer_blank(s->output, placement_on(t, s->output_place));
        if (CHECK_OK(atx_resize(held.texture, &output.array, &options)))
            result = buffer_read(&output);
        if (path)
            *path = texture_details(held.texture).last_path;
        buffer_free(&output);
    }
    drop_texture(&held);
    return result;
}

/* What `fast` may add to the error before a result is rounded: half a step, from bytes to bytes. */
static double fast_error(const scene *s, const grid *result) {
    if (s->sampler.precision != ATX_FAST || s->texels.type != result->type)
        return 0;
    return result->type == ATX_U8 ? 0.5 : result->type == ATX_UNORM8 ? 0.5 / 255 : 0;
}

void judge_resize(const scene *s, bool aliased, const grid *result) {
    resizing z = {
        .texels = &s->texels, .sampler = &s->sampler, .output = result, .aliased = aliased};
    resizing_open(&z);
    int64_t count = grid_elements(result), cost = result->channels, wrong = 0;
    for (int axis = 0; axis < result->rank; axis++)
        cost *= 4 * (s->texels.size[axis] / result->size[axis] + 1);
    int64_t gap = 1 + count / (int64_t)fmin(ORACLE_ELEMENTS, 2 + ORACLE_TAPS / (double)cost);
    rng r = {(uint64_t)count};
    for (int64_t i = 0, skip = 0; i < count; i += skip) {
        int64_t index[ATX_MAX_RANK] = {0};
        range allowed[MAX_CHANNELS];
        grid_index(result, i, index);
        oracle_resize(&z, index, allowed);
        for (int64_t c = 0; c < result->channels; c++) {
            allowed[c].low -= fast_error(s, result);
            allowed[c].high += fast_error(s, result);
        }
        for (int64_t c = 0, at = i * result->channels; c < result->channels; c++, at++)
            if (!range_allows(allowed[c], result->type, grid_get(result, at)) && ++wrong <= 3)
                check_failed(__FILE__, __LINE__, "oracle: %s is %.17g, expected %.17g to %.17g",
                             grid_where(result, at), grid_get(result, at), allowed[c].low,
                             allowed[c].high);
        skip = random_int(&r, 1, 2 * gap - 1);
        skip = i + 1 < count && i + skip >= count ? count - 1 - i : skip;
    }
    resizing_close(&z);
}

atx_path check_resize(const target *t, const scene *s, bool aliased) {
    scene_describe(s);
    context_add("\n    resized%s", aliased ? ", aliased" : "");
    atx_path path = ATX_PATH_NONE;
    grid result = resize_on(t, s, ATX_OPTIONS(.antialias = aliased ? ATX_ANTIALIAS_OFF : 0), &path);
    if (result.bytes)
        judge_resize(s, aliased, &result);
    if (result.bytes && s->sampler.precision == ATX_FULL) {
        scene plain = on_plain_arrays(s);
        grid expected = resize_on(&reference, &plain,
                                  ATX_OPTIONS(.antialias = aliased ? ATX_ANTIALIAS_OFF : 0), NULL);
        if (expected.bytes)
            grid_check_same(&result, &expected, "against the portable code");
        grid_free(&expected);
    }
    grid_free(&result);
    return path;
}

bool check_bytes_within_one(const grid *got, const grid *expected) {
    bool near = true, differs = false;
    for (int64_t i = 0; near && i < grid_values(got); i++) {
        differs |= got->bytes[i] != expected->bytes[i];
        near = got->bytes[i] == expected->bytes[i] ||
               check_near(__FILE__, __LINE__, grid_where(got, i), got->bytes[i], expected->bytes[i],
                          1);
    }
    return differs;
}

void check_part(const target *t, const scene *s, rng *r) {
    const atx_filter filter = s->sampler.filter;
    atx_part output = ATX_PART(.rank = 0), source = ATX_PART(.rank = 0);
    for (int a = 0; a < s->texels.rank; a++) {
        int64_t n = source.whole[a] = s->texels.size[a], m = output.whole[a] = s->output.size[a];
        output.offset[a] = random_int(r, 0, m - 1);
        output.size[a] = random_int(r, 1, m - output.offset[a]);
        bool all = filter == ATX_SPLINE || s->sampler.address[a] == ATX_WRAP;
        int64_t margin = all ? n : (taps_of(&s->sampler, a) > 6 ? 4 : 3) * (n / m + 1);
        int64_t start = output.offset[a] * n / m - margin;
        int64_t end = (output.offset[a] + output.size[a]) * n / m + margin + 1;
        source.offset[a] = start < 0 ? 0 : start;
        source.size[a] = (end < n ? end : n) - source.offset[a];
    }
    scene_describe(s);
    scene piece = *s;
    piece.texels = grid_crop(&s->texels, source.offset, source.size);
    piece.output = grid_shape(s->output.type, s->output.channels, s->output.rank, output.size);
    scene full = *s;
    full.sampler.precision = ATX_FULL;
    grid whole = resize_on(t, &full, ATX_OPTIONS(.antialias = ATX_ANTIALIAS_ON), NULL);
    grid part = resize_on(
        t, &piece,
        ATX_OPTIONS(.source_part = filter == ATX_SPLINE ? NULL : &source, .output_part = &output),
        NULL);
    if (whole.bytes && part.bytes) {
        grid expected = grid_crop(&whole, output.offset, output.size);
        if (fast_error(s, &part) > 0)
            check_bytes_within_one(&part, &expected);
        else
            grid_check_same(&part, &expected, "against the whole");
        grid_free(&expected);
    }
    grid_free(&part);
    grid_free(&whole);
    grid_free(&piece.texels);
}

void draw_new_size(scene *s, rng *r, atx_type result) {
    int64_t size[ATX_MAX_RANK] = {0};
    for (int axis = 0; axis < s->texels.rank; axis++) {
        int64_t n = s->texels.size[axis], most = n < 16 ? 3 * n + 4 : n + n / s->texels.rank;
        int64_t any = random_int(r, 1, most), few = random_int(r, 1, 4);
        const int64_t sizes[] = {n, (n + 1) / 2, n < 50 ? 2 * n : n / 3, few, any, any, any};
        size[axis] = PICK(r, sizes);
    }
    scene_set_output(s, size, result);
}

void draw_resize_filter(scene *s, rng *r, atx_filter filter) {
    static const double keys[] = {0, -0.75, -1, -0.0, -0.6};
    s->sampler.filter = filter;
    s->sampler.keys_a = filter == ATX_KEYS ? PICK(r, keys) : 0;
    for (int axis = 0; filter == ATX_LINEAR && axis < s->texels.rank; axis++)
        if (one_in(r, 4))
            s->sampler.address[axis] = ATX_EXTRAPOLATE;
}
