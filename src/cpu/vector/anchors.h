/* The fixed-point anchors of a block. Each is a term for its column plus one for its row, added as
 * two 32-bit halves. */
#ifndef ANYTEX_CPU_VECTOR_ANCHORS_H
#define ANYTEX_CPU_VECTOR_ANCHORS_H

#include <stdlib.h>

/* Flipping this bit lets a signed comparison find the carry. */
#define TOP_BIT (-0x7fffffff - 1)

typedef struct {
    atx_vi32 high[ATX_VIEW_RANK][VECTORS], flipped_low[ATX_VIEW_RANK][VECTORS];
    /* The bytes that each column's cells add to an address, beyond those of the first column. */
    atx_vi32 offset[VECTORS], stride[ATX_VIEW_RANK];
    atx_i64 first_offset;
    bool has_offsets; /* they fit in 32 bits, with room for the carries */
} column_terms;

STAGE void set_columns(column_terms *columns, const atx_job *job, const block *b) {
    const atx_axis *axes = job->source.axis;
    columns->has_offsets = true;
    for (int x = 0; x < b->across * ATX_WIDTH; x++) {
        const atx_i32 index = job->origin[0] + b->first[0] + atx_i32_min(x, b->width - 1);
        atx_i64 offset = 0, room = 0;
        for (int a = 0; a < job->source.form.rank; a++) {
            const atx_i64 term = atx_anchor_term(&job->anchor[a], 0, index);
            columns->high[a][x / ATX_WIDTH][x % ATX_WIDTH] = (atx_i32)(term >> 32);
            columns->flipped_low[a][x / ATX_WIDTH][x % ATX_WIDTH] = (atx_i32)term ^ TOP_BIT;
            offset += (term >> 32) * axes[a].stride;
            room += llabs(axes[a].stride);
        }
        if (x == 0)
            columns->first_offset = offset;
        columns->offset[x / ATX_WIDTH][x % ATX_WIDTH] = (atx_i32)(offset - columns->first_offset);
        columns->has_offsets &= llabs(offset - columns->first_offset) + room <= INT32_MAX;
    }
    for (int a = 0; a < ATX_VIEW_RANK; a++)
        columns->stride[a] = atx_vi32_splat((atx_i32)axes[a].stride);
}

/* What one of the block's rows adds to the column terms. */
ATX_FN atx_i64 row_term(const atx_job *job, const block *b, int row, int a) {
    const atx_anchor *anchor = &job->anchor[a];
    return anchor->constant + atx_anchor_term(anchor, 1, job->origin[1] + b->first[1] + row) +
           atx_anchor_term(anchor, 2, job->origin[2] + b->first[2]);
}

typedef enum { INSIDE, OUTSIDE, ELSEWHERE } whereabouts;

/* Each term is monotonic in its index, so an affine block's corners bound it. */
static whereabouts whereabouts_of(const atx_job *job, const block *b) {
    whereabouts found = INSIDE;
    for (int a = 0; a < job->source.form.rank; a++) {
        const atx_axis *axis = &job->source.axis[a];
        const atx_i32 x = job->origin[0] + b->first[0];
        const atx_i64 left = atx_anchor_term(&job->anchor[a], 0, x);
        const atx_i64 right = atx_anchor_term(&job->anchor[a], 0, x + b->width - 1);
        const atx_i64 top = row_term(job, b, 0, a), bottom = row_term(job, b, b->rows - 1, a);
        const atx_i64 low = ((left < right ? left : right) + (top < bottom ? top : bottom)) >> 32;
        const atx_i64 high = ((left < right ? right : left) + (top < bottom ? bottom : top)) >> 32;
        if ((axis->address == ATX_BORDER || axis->address == ATX_FILL) &&
            (high < -1 || low >= axis->size))
            return OUTSIDE;
        if (low < axis->first || high >= axis->first + axis->cells)
            found = ELSEWHERE;
    }
    return found;
}

/* The spots are the anchors, plus `offsets` if there are any. */
ATX_FN void anchor_each(footprint *f, atx_vf32_work *w, const column_terms *columns,
                        const atx_job *job, const block *b, const atx_vf32_plane *offsets,
                        int rank) {
    sorter s = start_sorting(f, &job->source);
    const int across = b->across, rows = b->rows;
    for (int row = 0, v = 0; row < rows; row++) {
        atx_vi32 high[ATX_VIEW_RANK], flipped_low[ATX_VIEW_RANK];
        ATX_UNROLL
        for (int a = 0; a < rank; a++) {
            const atx_i64 term = row_term(job, b, row, a);
            high[a] = atx_vi32_splat((atx_i32)(term >> 32));
            flipped_low[a] = atx_vi32_splat((atx_i32)term ^ TOP_BIT);
        }
        for (int i = 0; i < across; i++, v++) {
            atx_vf32_spot spots[ATX_VIEW_RANK];
            atx_vi32 cells[ATX_VIEW_RANK];
            atx_vf32 x[ATX_VIEW_RANK];
            ATX_UNROLL
            for (int a = 0; a < rank; a++) {
                const atx_vi32 column = columns->flipped_low[a][i];
                cells[a] = high[a] + columns->high[a][i] - (column > ~flipped_low[a]);
                x[a] = atx_vf32_anchor_fraction(atx_vi32_wrapping_add(column, flipped_low[a]));
                spots[a] = (atx_vf32_spot){cells[a], x[a]};
                if (offsets)
                    x[a] = atx_vf32_anchor_offset(&job->anchor[a], x[a], offsets[a].vector[v]);
            }
            if (offsets)
                atx_vf32_split(spots, x, ATX_INDEX, cells, &s, &job->source, w->spots[v], rank);
            atx_vf32_sort_vector(&s, w, v, spots, rank);
        }
    }
    atx_vf32_finish_sorting(&s, w, &job->source);
}

STAGE void locate_anchors(footprint *f, atx_vf32_work *w, const column_terms *columns,
                          const atx_job *job, const block *b, const atx_vf32_plane *offsets) {
    if (!offsets)
        WITH_RANK(job->source.form.rank, anchor_each(f, w, columns, job, b, NULL, rank));
    else
        WITH_RANK(job->source.form.rank, anchor_each(f, w, columns, job, b, offsets, rank));
}

#endif
