/* The kernel for a cubic filter with a float32 blend: one output a thread, from the texture. */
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

ATX_FN void atx_find_spots(const atx_job &job, const atx_view &field, int rank,
                           const atx_i32 *index, atx_f32_spot *spots) {
    atx_f32 vector[ATX_VIEW_RANK] = {};
    if (job.kind != ATX_JOB_AFFINE)
        atx_f32_job_vector(&job, &field, atx_job_vector_storage(&job, &field), rank, index, vector);
    atx_job_narrow_spots(&job, job.kind, job.coords, rank, index, vector, spots, nullptr);
}
ATX_FN void atx_find_spots(const atx_job &job, const atx_chain &chain, int rank,
                           const atx_i32 *index, atx_f32_spot *spots) {
    atx_job_projected_spots(&job, &chain, rank, index, spots, nullptr);
}

/* The map is a narrow job's field, or a projection's chain. */
template <int Rank, class Map>
ATX_FN void atx_run_cubic(const atx_job &job, const Map &map) {
    atx_i32 index[ATX_JOB_RANK];
    if (!atx_thread_index(job.size, index))
        return;
    atx_form form = job.source.form;
    form.rank = Rank;
    atx_f32_spot spots[ATX_VIEW_RANK] = {};
    atx_find_spots(job, map, Rank, index, spots);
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

#endif
