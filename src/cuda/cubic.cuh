/* The kernels for a narrow job under a cubic filter. */
#ifndef ANYTEX_CUDA_CUBIC_CUH
#define ANYTEX_CUDA_CUBIC_CUH

#include "cuda/warp.cuh"

ATX_FN void atx_put_output(const atx_job &job, const atx_i32 *index, atx_i32 channel, float value,
                           atx_u32 *word) {
    char *to = atx_grid_address(&job.output, index) + channel * job.output.channel_stride;
    if (job.output.type == ATX_F32)
        *(float *)to = value;
    else
        atx_f32_store_channel(to, job.output.type, channel, value, word);
}

/* ---- One output a thread, from the texture itself ---- */

template <int Rank>
ATX_FN int atx_try_cubic_storage(const atx_view *view, atx_form form, const atx_f32_spot *spots,
                                 atx_i32 channel, float *value) {
    const atx_form known = {Rank, ATX_F32, form.channels, form.filter, ATX_STORAGE_GATHER};
    if (Rank > 1 && form.type == ATX_F32 && form.storage == ATX_STORAGE_GATHER && channel == 0)
        return atx_f32_try_cubic(view, known, spots, 0, value);
    const atx_form floats = {Rank, ATX_F32, form.channels, form.filter, ATX_STORAGE_MEMORY};
    if (Rank == 2 && form.type == ATX_F32 && form.storage == ATX_STORAGE_MEMORY)
        return atx_f32_try_cubic(view, floats, spots, channel, value);
    /* With the channel a constant, the unit returns one word and not four. */
    const atx_form filtered = {Rank, form.type, form.channels, form.filter, ATX_STORAGE_FILTER};
    if (form.storage == ATX_STORAGE_FILTER && channel == 0)
        return atx_f32_try_cubic(view, filtered, spots, 0, value);
    return atx_f32_try_cubic(view, form, spots, channel, value);
}

template <int Rank>
ATX_FN void atx_run_cubic(const atx_job &job, const atx_view &field) {
    atx_i32 index[ATX_JOB_RANK];
    if (!atx_thread_index(job.size, index))
        return;
    atx_form form = job.source.form;
    form.rank = Rank;
    atx_f32 vector[ATX_VIEW_RANK] = {};
    atx_f32_spot spots[ATX_VIEW_RANK] = {};
    if (job.kind != ATX_JOB_AFFINE)
        atx_f32_job_vector(&job, &field, atx_job_vector_storage(&job, &field), Rank, index, vector);
    atx_job_narrow_spots(&job, job.kind, job.coords, Rank, index, vector, spots, nullptr);
    atx_f32_settle_all(&job.source, form, spots);
    const int plain = !atx_f32_is_invalid(spots, Rank), outside = atx_f32_is_outside(spots, Rank);
    atx_u32 word = 0;
    ATX_ROLLED
    for (atx_i32 output = 0; output < job.source.outputs; output++) {
        const atx_i32 c = atx_swizzled(job.source.swizzle, output);
        float value =
            c < 0 ? atx_swizzle_constant(c, job.source.opaque) : atx_f32_border(&job.source, c);
        if (c >= 0 && (!plain || (!outside && !atx_try_cubic_storage<Rank>(&job.source, form, spots,
                                                                           c, &value))))
            value = atx_f32_read_cubic(&job.source, form, spots[0], spots[1], spots[2], c);
        atx_put_output(job, index, output, value, &word);
    }
}

/* ---- An affine job on a volume of one channel, from a tile in shared memory ----
 * A block copies the box of texels that bounds its outputs' taps, through the address modes, so
 * each output is then interior. */

struct atx_cubic_tile {
    struct table {
        atx_i32 stored[ATX_VIEW_RANK]
                      [ATX_LONGEST_TILE]; /* each place's texel, or -1 for the border */
    };

    /* Each term of an anchor is monotonic, so the ends of the block bound its cells. */
    ATX_FN void bound(const atx_job &job, const atx_i32 *first, const atx_i32 *last, int a,
                      atx_i32 *low, atx_i32 *high) {
        const atx_anchor *anchor = &job.anchor[a];
        atx_i64 least = anchor->base, most = least;
        ATX_UNROLL
        for (int b = 0; b < ATX_JOB_RANK; b++) {
            const atx_i64 one = atx_anchor_term(anchor, b, job.origin[b] + first[b]);
            const atx_i64 other = atx_anchor_term(anchor, b, job.origin[b] + last[b]);
            least += min(one, other);
            most += max(one, other);
        }
        *low = (atx_i32)(least >> 32) - 1;
        *high = (atx_i32)(most >> 32) + 2;
    }

    ATX_FN float texel(const atx_job &job, const atx_i32 *index) {
        atx_form form = job.source.form;
        form.rank = ATX_VIEW_RANK;
        const atx_form known = {ATX_VIEW_RANK, ATX_F32, 1, ATX_NEAREST, ATX_STORAGE_MEMORY};
        if (form.type == ATX_F32 && form.storage == ATX_STORAGE_MEMORY)
            return atx_f32_texel(&job.source, known, index, 0);
        return atx_f32_texel(&job.source, form, index, 0);
    }

    /* A warp takes a row at a time. */
    ATX_FN void fill_by_texels(const atx_job &job, const atx_tile &tile, const atx_i32 *low,
                               const atx_i32 *size, table &places, float *texels) {
        const int thread = threadIdx.x;
        ATX_UNROLL
        for (int a = 0; a < ATX_VIEW_RANK; a++) {
            const atx_axis *axis = &job.source.axis[a];
            const atx_f32_spot spot = {low[a] + thread, 0};
            if (thread < size[a])
                places.stored[a][thread] = atx_f32_tap_is_border(spot, 0, axis)
                                               ? -1
                                               : atx_f32_stored_index(spot.cell, axis);
        }
        __syncthreads();
        for (int z = thread / 32; z < size[2]; z += ATX_BLOCK_THREADS / 32)
            for (int x = thread % 32; x < size[0]; x += 32) {
                const atx_i32 column = places.stored[0][x], layer = places.stored[2][z];
#pragma unroll 4
                for (int y = 0; y < size[1]; y++) {
                    const atx_i32 row = places.stored[1][y];
                    const atx_i32 index[ATX_VIEW_RANK] = {max(column, 0), max(row, 0),
                                                          max(layer, 0)};
                    const float value = texel(job, index);
                    texels[z * tile.slice + y * tile.pitch + x] =
                        (column | row | layer) < 0 ? job.source.border_f32[0] : value;
                }
            }
    }

    /* The same for a box of stored float32 texels, four in each gather. The tile has room for sizes
     * that are rounded up to even. */
    ATX_FN void fill_by_gathers(const atx_job &job, const atx_tile &tile, const atx_i32 *low,
                                const atx_i32 *size, float *texels) {
        const atx_axis *axis = job.source.axis;
        const int across = (size[0] + 1) / 2, quads = across * ((size[1] + 1) / 2);
        for (int quad = threadIdx.x; quad < quads; quad += ATX_BLOCK_THREADS) {
            const int y = quad / across * 2, x = quad % across * 2;
            const float at_x = (float)(low[0] - axis[0].first + x + 1);
            const float at_y = (float)(low[1] - axis[1].first + y + 1);
            float *to = texels + y * tile.pitch + x;
#pragma unroll 4
            for (int z = 0; z < size[2]; z++, to += tile.slice) {
                atx_u32 taps[4];
                atx_unit_gather(job.source.object, 3, at_x, at_y, low[2] - axis[2].first + z, 0,
                                taps);
                ATX_UNROLL
                for (int tap = 0; tap < 4; tap++)
                    to[tap / 2 * tile.pitch + tap % 2] = __uint_as_float(taps[tap]);
            }
        }
    }

    ATX_FN float sum(const atx_job &job, const atx_tile &tile, const float *first,
                     const atx_f32_spot *spots) {
        float weights[ATX_VIEW_RANK][4], total = 0;
        ATX_UNROLL
        for (int a = 0; a < ATX_VIEW_RANK; a++)
            atx_f32_cubic_weights(spots[a].frac, job.source.form.filter,
                                  (float)job.source.keys_a_f64, weights[a]);
        ATX_UNROLL
        for (int z = 0; z < 4; z++) {
            float slab = 0;
            ATX_UNROLL
            for (int y = 0; y < 4; y++) {
                const float *taps = first + z * tile.slice + y * tile.pitch;
                float row = 0;
                ATX_UNROLL
                for (int x = 0; x < 4; x++)
                    row = atx_f32_add_tap(row, weights[0][x], taps[x], 0);
                slab = atx_f32_add_tap(slab, weights[1][y], row, 0);
            }
            total = atx_f32_add_tap(total, weights[2][z], slab, 0);
        }
        return total;
    }

    /* `edges` says that some taps of the block are not stored texels. */
    ATX_FN float value_at(const atx_job &job, const atx_tile &tile, const atx_i32 *low,
                          const float *texels, const atx_i32 *index, bool edges) {
        const atx_view &view = job.source;
        atx_form form = view.form;
        form.rank = ATX_VIEW_RANK;
        atx_f32_spot spots[ATX_VIEW_RANK];
        const float unused[ATX_VIEW_RANK] = {};
        atx_job_narrow_spots(&job, ATX_JOB_AFFINE, ATX_INDEX, ATX_VIEW_RANK, index, unused, spots,
                             nullptr);
        const float *first = texels + (spots[2].cell - 1 - low[2]) * tile.slice +
                             (spots[1].cell - 1 - low[1]) * tile.pitch +
                             (spots[0].cell - 1 - low[0]);
        int plain = 1;
        if (edges) {
            atx_f32_settle_all(&view, form, spots);
            if (atx_f32_is_outside(spots, ATX_VIEW_RANK))
                return view.border_f32[0];
            ATX_UNROLL
            for (int a = 0; a < ATX_VIEW_RANK; a++)
                plain &= form.filter != ATX_SPLINE || atx_address_repeats(view.axis[a].address) ||
                         atx_f32_is_cubic_interior(spots[a], &view.axis[a]);
        }
        const float value = sum(job, tile, first, spots);
        if (ATX_LIKELY(plain && atx_f32_is_finite(value)))
            return value;
        return atx_f32_read_cubic(&view, form, spots[0], spots[1], spots[2], 0);
    }

    ATX_FN void run(const atx_job &job, const atx_tile &tile) {
        extern __shared__ float texels[];
        __shared__ table places;
        const atx_i32 first[ATX_JOB_RANK] = {(atx_i32)blockIdx.x * ATX_TILE_WIDTH,
                                             (atx_i32)blockIdx.y * ATX_TILE_HEIGHT,
                                             (atx_i32)blockIdx.z * tile.depth};
        const atx_i32 last[ATX_JOB_RANK] = {min(first[0] + ATX_TILE_WIDTH, job.size[0]) - 1,
                                            min(first[1] + ATX_TILE_HEIGHT, job.size[1]) - 1,
                                            min(first[2] + tile.depth, job.size[2]) - 1};
        const atx_i32 margin = atx_cubic_margin(job.source.form.filter);
        atx_i32 low[ATX_VIEW_RANK], size[ATX_VIEW_RANK];
        bool edges = false, outside = false;
        ATX_UNROLL
        for (int a = 0; a < ATX_VIEW_RANK; a++) {
            const atx_axis *axis = &job.source.axis[a];
            atx_i32 high;
            bound(job, first, last, a, &low[a], &high);
            size[a] = high - low[a] + 1;
            edges |= low[a] < axis->first || high >= axis->first + axis->count;
            outside |= atx_axis_has_outside(axis) &&
                       (high - 2 < -margin || low[a] + 1 > axis->size - 2 + margin);
        }
        const atx_form form = job.source.form;
        if (!edges && form.type == ATX_F32 && form.storage == ATX_STORAGE_GATHER)
            fill_by_gathers(job, tile, low, size, texels);
        else if (!outside)
            fill_by_texels(job, tile, low, size, places, texels);
        __syncthreads();

        atx_i32 index[ATX_JOB_RANK] = {first[0] + (atx_i32)threadIdx.x % ATX_TILE_WIDTH,
                                       first[1] + (atx_i32)threadIdx.x / ATX_TILE_WIDTH, first[2]};
        if (index[0] > last[0] || index[1] > last[1])
            return;
        atx_u32 unused = 0; /* no packed type has one channel */
        ATX_ROLLED
        for (; index[2] <= last[2]; index[2]++)
            atx_put_output(job, index, 0,
                           outside ? job.source.border_f32[0]
                                   : value_at(job, tile, low, texels, index, edges),
                           &unused);
    }
};

#endif
