/* The kernels that run jobs. nvcc makes the built-in ones from them, and NVRTC the fused ones. */
#ifndef ANYTEX_CUDA_WARP_CUH
#define ANYTEX_CUDA_WARP_CUH

#include "cuda/launch.h"
#include "shared/one_texel.h"

/* Any job, one output a thread. */
ATX_FN void atx_run_general(const atx_job &job, const atx_chain &chain, int rank) {
    const atx_i32 index[ATX_JOB_RANK] = {(atx_i32)(blockIdx.x * blockDim.x + threadIdx.x),
                                         (atx_i32)(blockIdx.y * blockDim.y + threadIdx.y),
                                         (atx_i32)(blockIdx.z * blockDim.z + threadIdx.z)};
    if (index[0] >= job.size[0] || index[1] >= job.size[1] || index[2] >= job.size[2])
        return;
    atx_f64 p[ATX_VIEW_RANK] = {0};
    if (!atx_job_is_narrow(&job))
        atx_job_start(&job, &chain, rank, index, p);
    for (int s = 0; job.kind == ATX_JOB_CHAIN && s < chain.step_count; s++)
        atx_chain_step(&chain, &chain.step[s], rank, p);
    atx_job_finish(&job, &chain, rank, index, p);
}

#define ATX_KNOWN_OR(known, given) ((known) == ATX_ANY ? (given) : (known))

/* A job whose positions and blend are float32. A thread's outputs go through each phase together,
 * with no branch around a load, so that all their loads are in flight at once. An output that needs
 * more than one cell's fetch is left for a second, careful pass. */
template <int Kind, int Rank, int Storage, int Type, int Channels, int Filter, int Output,
          int WordOutput>
struct atx_narrow {
    static constexpr int outputs = ATX_THREAD_OUTPUTS(Type);
    static constexpr bool has_vectors = Kind == ATX_ANY;
    static constexpr bool clamps = Storage == ATX_STORAGE_GATHER || Storage == ATX_STORAGE_FILTER;

    struct place {
        atx_i32 index[ATX_JOB_RANK];
    };
    struct cell {
        atx_f32_spot spots[Rank];
        int border_taps;
    };
    struct flags {
        int outside, left; /* a bit for each output */
    };

    ATX_FN int kind_of(const atx_job &job) {
        if (has_vectors)
            return job.kind == ATX_JOB_POINTS ? ATX_JOB_POINTS : ATX_JOB_DISPLACED;
        return Kind;
    }

    ATX_FN atx_form form_of(const atx_job &job) {
        const atx_form &given = job.source.form;
        return {Rank, ATX_KNOWN_OR(Type, given.type), ATX_KNOWN_OR(Channels, given.channels),
                ATX_KNOWN_OR(Filter, given.filter), Storage};
    }

    /* Past the job's edge, a thread repeats the last output and writes the same bits again. */
    ATX_FN place place_of(const atx_job &job, int k) {
        const bool along_x = has_vectors ? blockDim.y == 1 : Rank == 1;
        const atx_i32 x =
            (along_x ? blockIdx.x * outputs + k : blockIdx.x) * blockDim.x + threadIdx.x;
        const atx_i32 y =
            (along_x ? blockIdx.y : blockIdx.y * outputs + k) * blockDim.y + threadIdx.y;
        const atx_i32 z = blockIdx.z * blockDim.z + threadIdx.z;
        return {{min(x, job.size[0] - 1), has_vectors || Rank > 1 ? min(y, job.size[1] - 1) : 0,
                 has_vectors || Rank > 2 ? min(z, job.size[2] - 1) : 0}};
    }

    template <int From>
    ATX_FN void load_vectors(const atx_job &job, const atx_view *field,
                             atx_f32 (*vectors)[ATX_VIEW_RANK]) {
        ATX_UNROLL
        for (int k = 0; k < outputs; k++)
            atx_f32_job_vector(&job, field, From, Rank, place_of(job, k).index, vectors[k]);
    }

    ATX_FN void find_vectors(const atx_job &job, const atx_view *field,
                             const atx_formulas *formulas, atx_f32 (*vectors)[ATX_VIEW_RANK]) {
        if (!has_vectors) {
            ATX_UNROLL
            for (int k = 0; k < outputs; k++)
                atx_job_narrow_vector(&job, Kind, field, formulas, Rank, place_of(job, k).index,
                                      vectors[k]);
        } else if (atx_job_vector_storage(&job, field) == ATX_STORAGE_MEMORY) {
            load_vectors<ATX_STORAGE_MEMORY>(job, field, vectors);
        } else if (atx_job_vector_storage(&job, field) == ATX_STORAGE_GATHER) {
            load_vectors<ATX_STORAGE_GATHER>(job, field, vectors);
        } else {
            load_vectors<ATX_STORAGE_FILTER>(job, field, vectors);
        }
    }

    /* Whether one fetch can read a settled linear cell, given which taps are the border. */
    ATX_FN bool find_border_taps(const atx_view &source, cell &c) {
        bool readable = true;
        ATX_UNROLL
        for (int a = 0; a < Rank; a++) {
            const atx_axis &axis = source.axis[a];
            const int low_taps = a == 0 ? 0x55 : a == 1 ? 0x33 : 0x0f;
            if (atx_f32_is_interior(c.spots[a], &axis))
                continue;
            readable &= clamps && axis.address == ATX_BORDER && axis.count == axis.size;
            if (clamps)
                c.border_taps |= c.spots[a].cell < 0 ? low_taps : ~low_taps;
        }
        return readable;
    }

    ATX_FN void locate(const atx_job &job, int k, const atx_f32 *vector, cell &c, flags &f) {
        const atx_form form = form_of(job);
        int near = 1;
        c.border_taps = 0;
        atx_job_narrow_spots(&job, kind_of(job), Rank, place_of(job, k).index, vector, c.spots,
                             &near);
        if (form.filter == ATX_LINEAR &&
            !ATX_UNLIKELY(!(near & atx_f32_all_interior(&job.source, Rank, c.spots))))
            return;
        if (near)
            atx_f32_settle_all(&job.source, form, c.spots);
        if (near && atx_f32_is_outside(c.spots, Rank))
            f.outside |= 1 << k;
        else if (near && (form.filter == ATX_NEAREST || find_border_taps(job.source, c)))
            return;
        else
            f.left |= 1 << k;
        ATX_UNROLL
        for (int a = 0; a < Rank; a++)
            c.spots[a].cell = job.source.axis[a].first; /* anywhere that is safe to fetch */
    }

    ATX_FN void read(const atx_job &job, const cell *cells, atx_i32 channel, flags &f,
                     atx_f32 *values) {
        const atx_form form = form_of(job);
        if (form.filter == ATX_NEAREST) {
            ATX_UNROLL
            for (int k = 0; k < outputs; k++)
                values[k] = atx_f32_read_tap(&job.source, form, cells[k].spots, 0, channel);
        } else {
            ATX_UNROLL
            for (int k = 0; k < outputs; k++) {
                const cell &c = cells[k];
                values[k] = atx_f32_read_cell(&job.source, form, c.spots, c.border_taps, channel);
                if ((!atx_type_is_integer(form.type) || c.border_taps) &&
                    !atx_f32_is_finite(values[k]))
                    f.left |= 1 << k;
            }
        }
        ATX_UNROLL
        for (int k = 0; k < outputs; k++)
            values[k] = f.outside >> k & 1 ? atx_f32_border(&job.source, channel) : values[k];
    }

    ATX_FN void write(const atx_job &job, const cell *cells, flags &f) {
        const atx_type type = ATX_KNOWN_OR(Output, job.output.type);
        const int bytes = atx_type_bytes(type);
        constexpr int unrolled = Channels == ATX_ANY ? 1 : Channels;
        atx_u32 words[outputs] = {};
#pragma unroll unrolled
        for (atx_i32 c = 0; c < form_of(job).channels; c++) {
            atx_f32 values[outputs];
            read(job, cells, c, f, values);
            ATX_UNROLL
            for (int k = 0; k < outputs; k++) {
                const atx_u32 bits = atx_f32_encode(values[k], type);
                char *to = atx_grid_address(&job.output, place_of(job, k).index);
                if (WordOutput == 1)
                    words[k] |= bits << 8 * bytes * c;
                else
                    atx_store_bits(to + c * job.output.channel_stride, bytes, bits);
            }
        }
        ATX_UNROLL
        for (int k = 0; k < (WordOutput == 1 ? outputs : 0); k++)
            atx_store_bits(atx_grid_address(&job.output, place_of(job, k).index), 4, words[k]);
    }

    ATX_FN void redo(const atx_job &job, const atx_view *field, const atx_formulas *formulas,
                     int k) {
        const place at = place_of(job, k);
        atx_f32 vector[ATX_VIEW_RANK] = {};
        atx_f32_spot spots[Rank];
        atx_job_narrow_vector(&job, kind_of(job), field, formulas, Rank, at.index, vector);
        atx_job_narrow_spots(&job, kind_of(job), Rank, at.index, vector, spots, nullptr);
        atx_f32_job_write(&job, form_of(job), ATX_KNOWN_OR(Output, job.output.type), spots,
                          at.index, 1);
    }

    ATX_FN void run(const atx_job &job, const atx_view *field, const atx_formulas *formulas) {
        atx_f32 vectors[outputs][ATX_VIEW_RANK] = {};
        cell cells[outputs];
        flags f = {0, 0};
        find_vectors(job, field, formulas, vectors);
        ATX_UNROLL
        for (int k = 0; k < outputs; k++)
            locate(job, k, vectors[k], cells[k], f);
        write(job, cells, f);
        ATX_ROLLED
        for (; ATX_UNLIKELY(f.left); f.left &= f.left - 1)
            redo(job, field, formulas, __ffs(f.left) - 1);
    }
};

/* A kernel's arguments are read where they are, and not copied to each thread's stack. */
#define ATX_KERNEL extern "C" __global__ __launch_bounds__(ATX_BLOCK_THREADS) void
#define ATX_ARGUMENT const __grid_constant__

#endif
