#include "ops/averages.h"

#include <stdlib.h>

#include "objects/scratch.h"
#include "objects/spline.h"
#include "objects/texture.h"
#include "ops/warp_call.h"

atx_status atx_batch_scratch_output(const atx_batch *batch, atx_type type, atx_image **image) {
    const atx_image *source = batch->texture->image;
    atx_array shape = batch->output;
    shape.channels = source->texels.channels;
    shape.order = source->texels.order;
    return atx_scratch_image(source, &shape, type, &batch->options, image);
}

atx_status atx_batch_convert(const atx_batch *batch, atx_image *from, const atx_array *to,
                             atx_texture **reader) {
    ATX_TRY(atx_texture_of_level(from, &ATX_SAMPLER(.filter = ATX_NEAREST), reader));
    (*reader)->source.opaque = batch->texture->source.opaque;
    /* The caller's options, without those that describe the call itself. */
    const atx_options options =
        ATX_OPTIONS(.threads = batch->options.threads, .stream = batch->options.stream,
                    .interrupted = batch->options.interrupted, .user = batch->options.user);
    return atx_warp(*reader, NULL, to, &options);
}

typedef struct {
    atx_batch *batch;
    atx_resizer *resize;
    const atx_map *map;
} average;

/* The same call on another texture, which this releases. */
static atx_status run(const average *call, atx_texture *texture, const atx_array *output) {
    const atx_options *options = &call->batch->options;
    texture->source.opaque = call->batch->texture->source.opaque;
    const atx_status status = call->resize ? call->resize(texture, output, options)
                                           : atx_warp(texture, call->map, output, options);
    if (status == ATX_OK)
        atx_batch_record(call->batch, (atx_outcome){.path = atomic_load(&texture->last_path),
                                                    .engine = atomic_load(&texture->last_engine),
                                                    .passes = atomic_load(&texture->last_passes)});
    atx_texture_release(texture);
    return status;
}

/* ---- Pieces ---- */

/* Pieces stop at the end centres, so they cannot be averaged over the whole extent. A spline that
 * has them only by default does without. */
static bool needs_pieces(const atx_texture *texture) {
    const atx_source *source = &texture->source;
    bool needs = source->form.extras & ATX_EXTRA_MONOTONE;
    for (int a = 0; a < source->form.rank; a++)
        needs |=
            atx_axis_has_table(&source->axis[a]) && (texture->sampler.ends[a] != ATX_ENDS_DEFAULT ||
                                                     source->axis[a].address == ATX_EXTRAPOLATE);
    return needs;
}

static atx_status run_without_ends(const average *call) {
    const atx_texture *texture = call->batch->texture;
    atx_sampler sampler = texture->sampler;
    atx_texture *plain = NULL;
    for (int a = 0; a < ATX_MAX_RANK; a++) {
        sampler.ends[a] = ATX_ENDS_ADDRESS;
        sampler.knots[a] = NULL;
    }
    ATX_TRY(atx_texture_make(atx_image_source(texture->image), &sampler, 1, &plain));
    return run(call, plain, &call->batch->output);
}

/* A resize that has nothing to average is a warp. */
static atx_status run_as_warp(const average *call) {
    const atx_batch *batch = call->batch;
    const int rank = batch->part.rank;
    double matrix[ATX_JOB_RANK * (ATX_JOB_RANK + 1)] = {0};
    bool averages = !call->resize;
    for (int a = 0; a < rank; a++) {
        const atx_filter filter = batch->texture->source.axis[a].filter;
        averages |= filter == ATX_AREA ||
                    (batch->source.whole[a] > batch->part.whole[a] && filter != ATX_NEAREST &&
                     batch->options.antialias != ATX_ANTIALIAS_OFF);
        ATX_ROW(matrix, rank, a)[a] = 1;
    }
    if (averages)
        return ATX_UNSUPPORTED(
            "the filter pchip cannot antialias, and nor can a spline that extrapolates or has "
            "not-a-knot or natural ends; use another filter, or turn options.antialias off");
    atx_options options = batch->options;
    options.antialias = ATX_ANTIALIAS_OFF;
    return atx_warp(batch->texture,
                    &ATX_MAP(.kind = ATX_MAP_AFFINE, .matrix = matrix, .coords = ATX_NORMALIZED),
                    &batch->output, &options);
}

/* ---- Missing texels: the rule of math/missing.inc, with a whole call for each of its sums ---- */

enum { VALUES, COUNTS, MEANS, WEIGHTS, PLAIN, IMAGES };

typedef struct {
    atx_image *image[IMAGES];
    atx_texture *reader[2];
    double *borders;
} gap_memory;

static bool needs_plain_sum(const atx_source *source) {
    bool needs = atx_source_has_mode(source, source->form.rank, ATX_EXTRAPOLATE);
    for (int a = 0; a < source->form.rank; a++)
        needs |= atx_filter_rings(source->axis[a].filter);
    return needs;
}

static atx_status sum_as(const average *call, gap_memory *m, int seen_as, atx_image *from,
                         const atx_image *to) {
    const atx_texture *texture = call->batch->texture;
    const int64_t channels = from->texels.channels;
    atx_sampler sampler = texture->sampler;
    for (int64_t c = 0; c < channels; c++)
        m->borders[c] = atx_f64_see_missing(atx_sampler_border(&sampler, c, channels), seen_as,
                                            texture->source.nodata);
    sampler.channel_border = m->borders;
    sampler.missing = sampler.has_nodata = 0;
    for (int a = 0; a < ATX_MAX_RANK && seen_as != ATX_SEE_VALUES; a++) {
        atx_filter *filter =
            sampler.filter == ATX_PER_AXIS ? &sampler.axis_filter[a] : &sampler.filter;
        *filter = atx_filter_rings(*filter) ? ATX_LINEAR : *filter;
        sampler.address[a] = sampler.address[a] == ATX_EXTRAPOLATE ? ATX_CLAMP : sampler.address[a];
    }
    atx_texture *plain = NULL;
    ATX_TRY(atx_texture_over(from, &sampler, 1, &plain));
    return run(call, plain, &to->texels);
}

static atx_status combine(const average *call, int action, const atx_image *to,
                          const atx_image *from) {
    const atx_batch *batch = call->batch;
    return atx_combine(to->device, action, &to->texels, &from->texels,
                       batch->texture->source.nodata, &batch->options);
}

static atx_status skip_gaps(const average *call, gap_memory *m) {
    const atx_batch *batch = call->batch;
    atx_image *stored = batch->texture->image, *source = atx_image_source(stored),
              **image = m->image;
    const bool has_plain = needs_plain_sum(&batch->texture->source);
    const atx_type type = atx_type_needs_f64(source->texels.type) || batch->output.type == ATX_F64
                              ? ATX_F64
                              : ATX_F32;
    for (int i = 0; i < PLAIN + has_plain; i++)
        ATX_TRY(i < MEANS
                    ? atx_scratch_image(source, &source->texels, type, &batch->options, &image[i])
                    : atx_batch_scratch_output(batch, type, &image[i]));
    ATX_TRY(atx_batch_convert(batch, source, &image[VALUES]->texels, &m->reader[0]));
    if (has_plain && !stored->spline)
        ATX_TRY(combine(call, ATX_MARK, image[VALUES], image[VALUES]));
    if (has_plain)
        ATX_TRY(
            sum_as(call, m, ATX_SEE_VALUES, stored->spline ? stored : image[VALUES], image[PLAIN]));
    ATX_TRY(combine(call, ATX_SPLIT, image[VALUES], image[COUNTS]));
    ATX_TRY(sum_as(call, m, ATX_SEE_VALID, image[VALUES], image[MEANS]));
    ATX_TRY(sum_as(call, m, ATX_SEE_COUNTS, image[COUNTS], image[WEIGHTS]));
    ATX_TRY(combine(call, ATX_DIVIDE, image[MEANS], image[WEIGHTS]));
    if (has_plain)
        ATX_TRY(combine(call, ATX_PATCH, image[MEANS], image[PLAIN]));
    return atx_batch_convert(batch, image[MEANS], &batch->output, &m->reader[1]);
}

static atx_status run_skipping(const average *call) {
    gap_memory m = {.borders = malloc(sizeof(double) * call->batch->texture->source.form.channels)};
    const atx_status status = m.borders ? skip_gaps(call, &m) : ATX_OUT_OF_MEMORY("borders");
    for (int i = 0; i < 2; i++)
        atx_texture_release(m.reader[i]);
    for (int i = 0; i < IMAGES; i++)
        atx_image_release(m.image[i]);
    free(m.borders);
    return status;
}

atx_status atx_average_in_steps(atx_batch *batch, atx_resizer *resize, const atx_map *map) {
    const average call = {batch, resize, map};
    if (needs_pieces(batch->texture))
        return run_as_warp(&call);
    return batch->texture->source.form.extras & ATX_EXTRA_TABLES ? run_without_ends(&call)
                                                                 : run_skipping(&call);
}

atx_status atx_warp(atx_texture *texture, const atx_map *map, const atx_array *output,
                    const atx_options *options) {
    atx_batch batch;
    bool needs_steps = false;
    ATX_TRY(atx_batch_open_grid(&batch, texture, output, options));
    ATX_TRY(atx_warp_at_once(&batch, map, &needs_steps));
    return needs_steps ? atx_average_in_steps(&batch, NULL, map) : ATX_OK;
}
