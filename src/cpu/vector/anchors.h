/* The fixed-point anchors of a block. Each is a term for its column plus one for its row, added as
 * two 32-bit halves. */
#ifndef ANYTEX_CPU_VECTOR_ANCHORS_H
#define ANYTEX_CPU_VECTOR_ANCHORS_H

/* Flipping this bit lets a signed comparison find the carry. */
#define TOP_BIT (-0x7fffffff - 1)

typedef struct {
    atx_vi32 high[ATX_VIEW_RANK][VECTORS], flipped_low[ATX_VIEW_RANK][VECTORS];
} column_terms;

STAGE void set_columns(column_terms *columns, const atx_job *job, const block *b) {
    for (int a = 0; a < job->source.form.rank; a++)
        for (int x = 0; x < b->across * ATX_WIDTH; x++) {
            const atx_i32 index = job->origin[0] + b->first[0] + atx_i32_min(x, b->width - 1);
            const atx_i64 term = atx_anchor_term(&job->anchor[a], 0, index);
            columns->high[a][x / ATX_WIDTH][x % ATX_WIDTH] = (atx_i32)(term >> 32);
            columns->flipped_low[a][x / ATX_WIDTH][x % ATX_WIDTH] = (atx_i32)term ^ TOP_BIT;
        }
}

/* The spots on axis `a`: the anchors, plus `offsets` if there are any. */
ATX_FN void anchor_axis(atx_vf32_work *w, const column_terms *columns, const atx_job *job,
                        const block *b, int a, const atx_vf32_plane *offsets) {
    const atx_anchor anchor = job->anchor[a];
    const int across = b->across, rows = b->rows, y = job->origin[1] + b->first[1];
    const atx_i64 slice =
        anchor.constant + atx_anchor_term(&anchor, 2, job->origin[2] + b->first[2]);
    for (int row = 0, v = 0; row < rows; row++) {
        const atx_i64 term = slice + atx_anchor_term(&anchor, 1, y + row);
        const atx_vi32 high = atx_vi32_splat((atx_i32)(term >> 32));
        const atx_vi32 flipped_low = atx_vi32_splat((atx_i32)term ^ TOP_BIT), room = ~flipped_low;
        for (int i = 0; i < across; i++, v++) {
            const atx_vi32 column = columns->flipped_low[a][i];
            const atx_vi32 cell = high + columns->high[a][i] - (column > room);
            const atx_vf32 frac =
                atx_vf32_anchor_fraction(atx_vi32_wrapping_add(column, flipped_low));
            if (offsets)
                atx_vf32_split(&w->spots[v][a],
                               atx_vf32_anchor_offset(&anchor, frac, offsets->vector[v]), ATX_INDEX,
                               cell, &job->source.axis[a], 0);
            else
                w->spots[v][a] = (atx_vf32_spot){cell, frac};
        }
    }
}

STAGE void anchor_spots(atx_vf32_work *w, const column_terms *columns, const atx_job *job,
                        const block *b, const atx_vf32_plane *offsets) {
    for (int a = 0; a < job->source.form.rank; a++) {
        if (job->kind == ATX_JOB_AFFINE)
            anchor_axis(w, columns, job, b, a, NULL);
        else
            anchor_axis(w, columns, job, b, a, &offsets[a]);
    }
}

#endif
