/* The kernels that run jobs. nvcc makes the built-in ones from them, and NVRTC the fused ones. */
#ifndef ANYTEX_CUDA_WARP_CUH
#define ANYTEX_CUDA_WARP_CUH

#include "cuda/launch.h"
#include "shared/one_texel.h"

/* The element of a kernel that does one a thread. Returns whether the box has it. */
ATX_FN bool atx_thread_index(const atx_i32 *size, atx_i32 *index) {
    index[0] = (atx_i32)(blockIdx.x * blockDim.x + threadIdx.x);
    index[1] = (atx_i32)(blockIdx.y * blockDim.y + threadIdx.y);
    index[2] = (atx_i32)(blockIdx.z * blockDim.z + threadIdx.z);
    return index[0] < size[0] && index[1] < size[1] && index[2] < size[2];
}

/* Any job, one output a thread. */
ATX_FN void atx_run_general(const atx_job &job, const atx_chain &chain, int rank) {
    atx_i32 index[ATX_JOB_RANK];
    if (!atx_thread_index(job.size, index))
        return;
    atx_f64 p[ATX_VIEW_RANK] = {0};
    if (!atx_job_is_narrow(&job))
        atx_job_start(&job, &chain, rank, index, p);
    for (int s = 0; job.kind == ATX_JOB_CHAIN && s < chain.step_count; s++)
        atx_chain_step(&chain, &chain.step[s], rank, p);
    atx_job_finish(&job, &chain, rank, index, p);
}

#define ATX_KNOWN_OR(known, given) ((known) == ATX_ANY ? (given) : (known))

/* A nearest or linear job whose positions and blend are float32. A thread's outputs go through each
 * phase together, with no branch around a load, so that all their loads are in flight at once. An
 * output that needs more than one cell's fetch is left for a second, careful pass. */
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
        int flags; /* a bit for each tap that is the border, and these: */
    };
    static constexpr int border_taps = 0xff, outside = 0x100, careful = 0x200;

    ATX_FN int kind_of(const atx_job &job) {
        if (has_vectors)
            return job.kind == ATX_JOB_POINTS ? ATX_JOB_POINTS : ATX_JOB_DISPLACED;
        return Kind;
    }

    ATX_FN atx_form form_of(const atx_job &job) {
        const atx_form &given = job.source.form;
        const atx_filter filter = given.filter == ATX_NEAREST ? ATX_NEAREST : ATX_LINEAR;
        return {Rank, ATX_KNOWN_OR(Type, given.type), ATX_KNOWN_OR(Channels, given.channels),
                ATX_KNOWN_OR(Filter, filter), Storage};
    }

    /* sRGB has a table of its 256 values, of which each thread of a block fills one. */
    static constexpr bool has_table = Type == ATX_SRGB8 && Storage != ATX_STORAGE_FILTER;
    ATX_FN atx_f32 *light() {
        if constexpr (has_table) {
            __shared__ atx_f32 table[ATX_BLOCK_THREADS];
            return table;
        } else {
            return nullptr;
        }
    }
    ATX_FN void fill_table() {
        static_assert(ATX_BLOCK_THREADS == 256, "a block has a thread for each byte");
        const atx_i32 thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
        light()[thread] = atx_f32_decode_coded(thread, ATX_SRGB8, 0);
        __syncthreads();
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

    template <int Known, int Coords>
    ATX_FN int split(const atx_job &job, const atx_f32 (*vectors)[ATX_VIEW_RANK], cell *cells) {
        int all_near = 1;
        ATX_UNROLL
        for (int k = 0; k < outputs; k++) {
            int near = 1;
            atx_job_narrow_spots(&job, Known, Coords, Rank, place_of(job, k).index, vectors[k],
                                 cells[k].spots, &near);
            cells[k].flags = near ? 0 : careful;
            all_near &= near;
        }
        return all_near;
    }

    /* Returns whether no position is far. The flags say so too, but ptxas 13.0 inverts a test of
     * two of them against zero. */
    ATX_FN int locate(const atx_job &job, const atx_view *field, const atx_formulas *formulas,
                      cell *cells) {
        atx_f32 vectors[outputs][ATX_VIEW_RANK] = {};
        find_vectors(job, field, formulas, vectors);
        if (kind_of(job) != ATX_JOB_POINTS)
            return split < has_vectors ? ATX_JOB_DISPLACED : Kind,
                   ATX_INDEX > (job, vectors, cells);
        if (job.coords == ATX_GRID) { /* a job with knots is not given to this kernel */
            ATX_UNROLL
            for (int i = 0; i < outputs * Rank; i++)
                vectors[i / Rank][i % Rank] =
                    atx_f32_grid_index(vectors[i / Rank][i % Rank], &job.source.units[i % Rank]);
        }
        if (job.coords == ATX_INDEX || job.coords == ATX_GRID)
            return split<ATX_JOB_POINTS, ATX_INDEX>(job, vectors, cells);
        if (job.coords == ATX_TEXEL)
            return split<ATX_JOB_POINTS, ATX_TEXEL>(job, vectors, cells);
        return split<ATX_JOB_POINTS, ATX_NORMALIZED>(job, vectors, cells);
    }

    /* The unit takes a position whole, so a spot's fraction holds that. */
    ATX_FN void run_native(const atx_job &job, const atx_view *field,
                           const atx_formulas *formulas) {
        const bool as_given = has_vectors && atx_job_gives_unit_points(&job);
        atx_f32 vectors[outputs][ATX_VIEW_RANK] = {};
        cell cells[outputs];
        find_vectors(job, field, formulas, vectors);
        constexpr int anchored = has_vectors ? ATX_JOB_DISPLACED : Kind;
        if (as_given) {
            ATX_UNROLL
            for (int i = 0; i < outputs * Rank; i++)
                cells[i / Rank].spots[i % Rank].frac =
                    atx_f32_unit_given(vectors[i / Rank][i % Rank], &job.source);
        } else if (kind_of(job) == ATX_JOB_POINTS ||
                   !split<anchored, ATX_INDEX>(job, vectors, cells)) {
            ATX_UNROLL
            for (int k = 0; k < outputs; k++)
                atx_job_narrow_spots(&job, kind_of(job), has_vectors ? job.coords : ATX_INDEX, Rank,
                                     place_of(job, k).index, vectors[k], cells[k].spots, nullptr);
        }
        ATX_UNROLL
        for (int i = 0; i < outputs * Rank; i++) {
            atx_f32_spot &spot = cells[i / Rank].spots[i % Rank];
            spot.frac = as_given ? spot.frac : atx_f32_unit_mapped(spot, &job.source, i % Rank);
        }
        write<false>(job, cells);
    }

    ATX_FN atx_f32 read_native(const atx_job &job, const cell &c, atx_i32 channel, atx_u64 *bits,
                               bool follows) {
        atx_u32 words[4] = {(atx_u32)bits[0], (atx_u32)bits[1], (atx_u32)bits[2], (atx_u32)bits[3]};
        const atx_f32 at[ATX_VIEW_RANK] = {c.spots[0].frac, c.spots[Rank > 1].frac,
                                           c.spots[Rank - 1].frac};
        if (!follows)
            atx_unit_filter(job.source.unit.object, Rank, at, words);
        ATX_UNROLL
        for (int i = 0; i < 4; i++)
            bits[i] = words[i];
        return atx_unit_value(atx_unit_pick(words, channel), form_of(job).type);
    }

    /* The commonest modes on a whole texture need no call and no branch. */
    ATX_FN void settle(const atx_job &job, int a, cell *cells) {
        const atx_axis &axis = job.source.axis[a];
        const atx_filter filter = form_of(job).filter;
        const bool plain = filter == ATX_LINEAR && axis.count == axis.size;
        if (plain && axis.address == ATX_CLAMP) {
            ATX_UNROLL
            for (int k = 0; k < outputs; k++)
                cells[k].spots[a] = atx_f32_clamp_spot(cells[k].spots[a], axis.size);
        } else if (plain && axis.address == ATX_BORDER) {
            const int low_taps = a == 0 ? 0x55 : a == 1 ? 0x33 : 0x0f;
            ATX_UNROLL
            for (int k = 0; k < outputs; k++) {
                const bool low = !atx_i32_within(cells[k].spots[a].cell, axis.size);
                const bool high = !atx_i32_within(cells[k].spots[a].cell + 1, axis.size);
                const int straddling = !clamps ? careful : low ? low_taps : border_taps - low_taps;
                cells[k].flags |= low && high ? outside : low || high ? straddling : 0;
            }
        } else {
            ATX_UNROLL
            for (int k = 0; k < outputs; k++) {
                atx_f32_spot &spot = cells[k].spots[a];
                spot = atx_f32_settle_axis(spot, &axis, filter);
                if (spot.cell == ATX_OUTSIDE)
                    cells[k].flags |= outside;
                else if (filter == ATX_LINEAR && !atx_f32_is_interior(spot, &axis))
                    cells[k].flags |= careful;
            }
        }
    }

    /* One channel of every output. Without Edges, every cell is interior and has no flags. */
    template <bool Edges>
    ATX_FN void read(const atx_job &job, cell *cells, atx_i32 channel, bool follows,
                     atx_u64 (*bits)[ATX_VIEW_TAPS], atx_f32 *values) {
        const atx_form form = form_of(job);
        const atx_f32 border = atx_f32_border(&job.source, channel);
        ATX_UNROLL
        for (int k = 0; k < outputs; k++) {
            cell &c = cells[k];
            const int flags = Edges ? c.flags : 0;
            if constexpr (Storage == ATX_STORAGE_NATIVE) {
                values[k] = read_native(job, c, channel, bits[k], follows);
            } else if (form.filter == ATX_NEAREST) {
                values[k] = atx_f32_read_tap(&job.source, form, c.spots, 0, channel);
            } else {
                values[k] = atx_f32_read_cell(&job.source, form, c.spots, flags & border_taps,
                                              channel, bits[k], follows, Type != ATX_ANY, light());
                if (Edges || (Storage != ATX_STORAGE_FILTER && !atx_type_is_integer(form.type)))
                    c.flags |= atx_f32_is_finite(values[k]) | (flags & outside) ? 0 : careful;
            }
            values[k] = flags & outside ? border : values[k];
        }
    }

    /* For a known Output. */
    ATX_FN atx_u32 encode(atx_f32 value, int channel) {
        constexpr atx_type type = ATX_KNOWN_OR(Output, ATX_F32);
        return atx_type_is_coded(type) ? atx_f32_encode_coded(value, type, channel)
                                       : atx_f32_encode(value, type);
    }

    template <bool Edges>
    ATX_FN void write(const atx_job &job, cell *cells) {
        const atx_type type = ATX_KNOWN_OR(Output, job.output.type);
        const int bytes = atx_type_bytes(type);
        constexpr int unrolled = ATX_KNOWN_OR(Channels, 1); /* NOLINT(bugprone-branch-clone) */
        atx_u64 fetched[outputs][ATX_VIEW_TAPS] = {};
        atx_u32 words[outputs] = {};
        const atx_i32 swizzle = Channels == ATX_ANY ? job.source.swizzle : 0;
#pragma unroll unrolled
        for (atx_i32 c = 0; c < ATX_KNOWN_OR(Channels, job.source.outputs); c++) {
            const atx_i32 channel = atx_swizzled(swizzle, c);
            atx_f32 values[outputs];
            ATX_UNROLL
            for (int k = 0; k < outputs; k++)
                values[k] = atx_swizzle_constant(channel, job.source.opaque);
            if (channel >= 0)
                read<Edges>(job, cells, channel, c > 0 && !swizzle, fetched, values);
            ATX_UNROLL
            for (int k = 0; k < outputs; k++) {
                char *to = atx_grid_address(&job.output, place_of(job, k).index);
                if (WordOutput == 1)
                    words[k] |= encode(values[k], c) << 8 * bytes * c;
                else
                    atx_f32_store_channel(to + c * job.output.channel_stride, type, c, values[k],
                                          &words[k]);
            }
        }
        ATX_UNROLL
        for (int k = 0; k < (WordOutput == 1 ? outputs : 0); k++) {
            if (Channels == 4 && job.source.swizzle) /* its digits are those of a permute */
                words[k] =
                    __byte_perm(words[k], encode(job.source.opaque, 3) << 8, job.source.swizzle);
            atx_store_bits(atx_grid_address(&job.output, place_of(job, k).index), 4, words[k]);
        }
    }

    ATX_FN void write_edges(const atx_job &job, cell *cells) {
        ATX_UNROLL
        for (int a = 0; a < Rank; a++)
            settle(job, a, cells);
        /* The unit takes any coordinates, but a load must stay in the image. */
        ATX_UNROLL
        for (int k = 0; k < outputs; k++) {
            ATX_UNROLL
            for (int a = 0; a < Rank; a++)
                if (!clamps && cells[k].flags)
                    cells[k].spots[a].cell = job.source.axis[a].first;
        }
        write<true>(job, cells);
    }

    ATX_FN void redo(const atx_job &job, const atx_view *field, const atx_formulas *formulas,
                     int k) {
        const place at = place_of(job, k);
        atx_f32 vector[ATX_VIEW_RANK] = {};
        atx_f32_spot spots[Rank];
        atx_job_narrow_vector(&job, kind_of(job), field, formulas, Rank, at.index, vector);
        atx_job_narrow_spots(&job, kind_of(job), has_vectors ? job.coords : ATX_INDEX, Rank,
                             at.index, vector, spots, nullptr);
        atx_f32_job_write(&job, form_of(job), ATX_KNOWN_OR(Output, job.output.type), spots,
                          at.index, 1);
    }

    ATX_FN void run(const atx_job &job, const atx_view *field, const atx_formulas *formulas) {
        if constexpr (Storage == ATX_STORAGE_NATIVE)
            run_native(job, field, formulas);
        else
            run_cells(job, field, formulas);
    }

    ATX_FN void run_cells(const atx_job &job, const atx_view *field, const atx_formulas *formulas) {
        cell cells[outputs];
        int interior = locate(job, field, formulas, cells);
        if constexpr (has_table)
            fill_table();
        ATX_UNROLL
        for (int k = 0; k < outputs; k++)
            interior &= atx_f32_all_interior(&job.source, Rank, cells[k].spots);
        /* A warp takes one path as a whole, so that it waits for its loads once. */
        if (Filter == ATX_LINEAR && __all_sync(~0U, interior))
            write<false>(job, cells);
        else
            write_edges(job, cells);

        int left = 0;
        ATX_UNROLL
        for (int k = 0; k < outputs; k++)
            left |= cells[k].flags & careful ? 1 << k : 0;
        ATX_ROLLED
        for (; ATX_UNLIKELY(left); left &= left - 1)
            redo(job, field, formulas, __ffs(left) - 1);
    }
};

/* `blocks` is how many should fit on a multiprocessor, which limits the registers. */
#define ATX_KERNEL(blocks) extern "C" __global__ __launch_bounds__(ATX_BLOCK_THREADS, blocks) void
#define ATX_BLOCKS_AT(rank) ((rank) < 3 ? 5 : 4)
#define ATX_GENERAL_BLOCKS 3

/* A kernel's arguments are read where they are, and not copied to each thread's stack. */
#define ATX_ARGUMENT const __grid_constant__

#endif
