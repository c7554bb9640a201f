/* A source's values on the host. The library decodes the texels, so this file knows no types. */
#include "survey.h"
#include "failure.h"

#include <math.h>
#include <stdlib.h>

enum { FACE_SAMPLE = SURVEY_SAMPLE / 16 };

static bool is_finite(double value) { return fabs(value) < RENDER_HUGE; }

static double colour_peak(const double *texel) { return fmax(fmax(texel[0], texel[1]), texel[2]); }

static double value_of(const double *texel, int64_t channels) {
    return channels == 3 ? colour_peak(texel) : texel[channels - 1];
}

/* ---- Reading ---- */

static size_t slice_count(const reader *input) {
    return (size_t)(input->source->texels.size[0] * input->source->texels.size[1]);
}

bool texel_reader_open(const render_source *source, int32_t threads, reader *input,
                       render_outcome *outcome) {
    *input = (reader){.source = source, .options = ATX_OPTIONS(.threads = threads)};
    const atx_sampler sampler = ATX_SAMPLER(.filter = ATX_NEAREST, .coords = ATX_INDEX);
    atx_device *cpu = NULL;
    atx_image *image = NULL;
    const char *name = source->name;
    const bool ok =
        render_check(atx_device_open("cpu", &cpu), name, outcome) &&
        render_check(atx_image_wrap(cpu, &source->texels, NULL, &image), name, outcome) &&
        render_check(atx_texture_create(image, &sampler, &input->texture), name, outcome);
    atx_image_release(image);
    atx_device_release(cpu);
    if (!ok)
        return false;
    input->slice = calloc(slice_count(input), (size_t)source->texels.channels * sizeof(double));
    return render_has_memory(input->slice, name, outcome);
}

void texel_reader_close(reader *input) {
    atx_texture_release(input->texture);
    free(input->slice);
}

static bool read_slice(const reader *input, int64_t z, render_outcome *outcome) {
    const atx_array *texels = &input->source->texels;
    const double shift[] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, (double)z};
    const atx_array slice =
        ATX_ARRAY(.data = input->slice, .type = ATX_F64, .rank = 3, .channels = texels->channels,
                  .size = {texels->size[0], texels->size[1], 1});
    const atx_map map = ATX_MAP(.kind = ATX_MAP_AFFINE, .matrix = shift);
    return render_check(atx_warp(input->texture, &map, &slice, &input->options),
                        input->source->name, outcome);
}

/* ---- The survey ---- */

static bool find_range(const reader *input, survey *found, render_outcome *outcome) {
    const atx_array *texels = &input->source->texels;
    double least = INFINITY, most = -INFINITY, brightest = 0;
    bool all_finite = true, has_infinity = false;
    for (int64_t z = 0; z < texels->size[2]; z++) {
        if (!read_slice(input, z, outcome))
            return false;
        for (size_t i = 0; i < slice_count(input); i++) {
            const double *texel = input->slice + i * (size_t)texels->channels;
            const double value = value_of(texel, texels->channels);
            all_finite &= is_finite(value);
            has_infinity |= value >= RENDER_HUGE;
            if (!is_finite(value))
                continue;
            least = value < least ? value : least;
            most = value > most ? value : most;
            if (texels->channels > 1 && is_finite(colour_peak(texel)))
                brightest = fmax(brightest, colour_peak(texel));
        }
    }
    *found = (survey){.least = least,
                      .most = most,
                      .brightest = brightest,
                      .all_finite = all_finite,
                      .has_infinity = has_infinity};
    return true;
}

/* Knuth's linear congruential generator. The seed is fixed, so a picture never varies. */
static double random_index(uint64_t *state, int64_t size) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)((*state >> 32) * (uint64_t)size >> 32);
}

static void scatter(const atx_array *texels, bool on_faces, size_t count, double *points) {
    uint64_t state = 1;
    for (size_t i = 0; i < count; i++) {
        for (int a = 0; a < 3; a++)
            points[3 * i + a] = random_index(&state, texels->size[a]);
        if (on_faces)
            points[3 * i + i % 3] = i % 2 ? (double)texels->size[i % 3] - 1 : 0;
    }
}

static int compare(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* The colour peak of an RGBA texel that shows, and otherwise NaN. */
static double shown_peak(const double *texel, int64_t channels) {
    return texel[channels - 1] > 0 ? colour_peak(texel) : NAN;
}

static bool take_sample(const reader *input, bool on_faces,
                        double (*measure)(const double *, int64_t), sample *taken,
                        render_outcome *outcome) {
    const atx_array *texels = &input->source->texels;
    const char *name = input->source->name;
    const size_t count = on_faces ? FACE_SAMPLE : SURVEY_SAMPLE,
                 channels = (size_t)texels->channels;
    const atx_array points = ATX_ARRAY(.data = calloc(count, 3 * sizeof(double)), .type = ATX_F64,
                                       .rank = 1, .size = {(int64_t)count}, .channels = 3);
    taken->values = calloc(count, channels * sizeof(double));
    atx_array values = points;
    values.data = taken->values;
    values.channels = texels->channels;
    bool ok = render_has_memory(points.data, name, outcome) &&
              render_has_memory(values.data, name, outcome);
    if (ok) {
        scatter(texels, on_faces, count, points.data);
        ok = render_check(atx_sample(input->texture, &points, &values, &input->options), name,
                          outcome);
    }
    free(points.data);
    if (!ok)
        return false;
    for (size_t i = 0; i < count; i++) {
        const double value = measure(taken->values + i * channels, texels->channels);
        if (is_finite(value))
            taken->values[taken->count++] = value;
    }
    qsort(taken->values, taken->count, sizeof *taken->values, compare);
    return true;
}

static bool ignore_rare_colours(const reader *input, survey *found, render_outcome *outcome) {
    sample peaks = {0};
    const bool ok = take_sample(input, false, shown_peak, &peaks, outcome);
    const double usual = ok && peaks.count > 0 ? peaks.values[peaks.count * 199 / 200] : 0;
    if (usual > 0 && found->brightest > 4 * usual)
        found->brightest = usual;
    free(peaks.values);
    return ok;
}

bool survey_take(const reader *input, survey *found, render_outcome *outcome) {
    return find_range(input, found, outcome) &&
           take_sample(input, false, value_of, &found->whole, outcome) &&
           take_sample(input, true, value_of, &found->faces, outcome) &&
           (input->source->texels.channels != 4 || ignore_rare_colours(input, found, outcome));
}

void survey_free(survey *found) {
    free(found->whole.values);
    free(found->faces.values);
}

/* ---- The copy ---- */

bool survey_copy(const reader *input, double low, double width, float missing, float *copy,
                 render_outcome *outcome) {
    const atx_array *texels = &input->source->texels;
    for (int64_t z = 0; z < texels->size[2]; z++) {
        if (!read_slice(input, z, outcome))
            return false;
        for (size_t i = 0; i < slice_count(input); i++) {
            const double *texel = input->slice + i * (size_t)texels->channels;
            const double value = value_of(texel, texels->channels);
            if (is_finite(value))
                *copy++ = (float)fmin(fmax((value - low) / width, -SURVEY_REACH), SURVEY_REACH);
            else
                *copy++ = value > 0 ? 1 : missing;
        }
    }
    return true;
}
