/* Fast paths for the commonest texels: linear, packed, at most a word wide, and written as their
 * own type. Fetch, blend and pack are one loop here; the stages of read.h and write.h are its twin.
 */
#ifndef ANYTEX_CPU_VECTOR_DIRECT_H
#define ANYTEX_CPU_VECTOR_DIRECT_H

#include "cpu/vector/scratch.h"

#define MOST_ROWS (ATX_BLOCK / ATX_NARROWEST_BLOCK)

#define DIRECT_TEXELS(X, ...)                                                                      \
    X(ATX_F32, 1, __VA_ARGS__)                                                                     \
    X(ATX_U8, 4, __VA_ARGS__)                                                                      \
    X(ATX_U8, 3, __VA_ARGS__)                                                                      \
    X(ATX_U8, 1, __VA_ARGS__) X(ATX_I16, 1, __VA_ARGS__) X(ATX_U16, 1, __VA_ARGS__)

#define TEXEL_CASE(of_type, of_channels, form, ...)                                                \
    if ((form).type == (of_type) && (form).channels == (of_channels)) {                            \
        const atx_type type = (of_type);                                                           \
        const int channels = (of_channels);                                                        \
        __VA_ARGS__;                                                                               \
    }

/* Runs a statement with `type` and `channels` as constants, if the form's texels are listed. */
#define WITH_TEXELS(form, ...) DIRECT_TEXELS(TEXEL_CASE, form, __VA_ARGS__)

/* All of a texel's channels, if the job can take these paths, and else none. */
static chunk direct_chunk(const atx_job *job) {
    const atx_view *view = &job->source;
    const chunk none = {0};
    if (view->form.filter != ATX_LINEAR || job->wide || job->output.type != view->form.type ||
        view->unit.is_asked ||
        (view->swizzle && (view->outputs != view->form.channels || view->outputs == 1)))
        return none;
    WITH_TEXELS(view->form, {
        const chunk read = chunk_at(0, channels, type, view->channel_stride);
        const chunk written = chunk_at(0, channels, type, job->output.channel_stride);
        if (read.channels == channels && written.channels == channels &&
            view->axis[0].stride == read.bytes)
            return read;
    })
    return none;
}

typedef struct {
    const char *pair[ATX_VIEW_TAPS / 2]; /* where each pair of neighbours along x starts */
    const char *ahead;
} tap_bases;

ATX_FN tap_bases bases_at(const char *texels, const atx_view *view, atx_i64 ahead, int rank) {
    const int pairs = 1 << (rank - 1);
    tap_bases bases;
    ATX_UNROLL
    for (int pair = 0; pair < pairs; pair++) {
        bases.pair[pair] = texels + atx_tap_offset(view, rank, 2 * pair);
        __asm__("" : "+r"(bases.pair[pair])); /* else GCC adds the stride again for each lane */
    }
    bases.ahead = bases.pair[pairs - 1] + ahead;
    return bases;
}

/* Every tap of a vector's cells, for texels of `bytes` each. */
ATX_FN void load_cells(const tap_bases *bases, const atx_i64 *each, int rank, int bytes,
                       atx_vi32 *words) {
    const int pairs = 1 << (rank - 1);
    ATX_UNROLL
    for (atx_i64 pair = 0; pair < pairs; pair++)
        load_neighbours(bases->pair[pair], each, bytes, &words[2 * pair]);
}

ATX_FN atx_vf32 blend_cells(const atx_vi32 *words, const atx_vf32_spot *spots, int rank,
                            int channel, atx_type type) {
    const int tap_count = 1 << rank;
    atx_vf32 taps[ATX_VIEW_TAPS];
    ATX_UNROLL
    for (int tap = 0; tap < tap_count; tap++)
        taps[tap] = atx_vf32_unpack(&words[tap], &words[tap], channel * atx_type_bytes(type), type,
                                    channel);
    return atx_vf32_blend(taps, spots, rank, 0);
}

/* One inner vector's output texels. A blend of integers stays in their range, or is NaN. */
ATX_FN atx_vi32 direct_texels(const tap_bases *bases, const atx_i64 *each,
                              const atx_vf32_spot *spots, int rank, atx_type type, int channels) {
    atx_vi32 words[ATX_VIEW_TAPS], bytes[GROUP] = {0};
    load_cells(bases, each, rank, atx_type_bytes(type) * channels, words);
    ATX_UNROLL
    for (int c = 0; c < channels; c++) {
        const atx_vf32 value = blend_cells(words, spots, rank, c, type);
        if (channels == 1)
            return atx_vf32_encode(value, type);
        bytes[c] = atx_vf32_round_to_int(value);
    }
    return atx_vi32_join_bytes(bytes);
}

/* Whether the sum of some outputs shows that none needs the careful blend. */
ATX_FN bool all_plain(atx_vf32 sum, atx_type type) {
    return type != ATX_F32 || atx_vi32_all(atx_vf32_is_finite(sum));
}

ATX_FN bool read_listed_each(workspace *w, const atx_view *view, int rank, atx_type type,
                             int channels) {
    const footprint *f = &w->footprint;
    const tap_bases bases = bases_at(view->texels, view, f->ahead, rank);
    atx_vf32 sum = atx_vf32_splat(0);
    for (int n = 0, count = f->inner_count; n < count; n++) {
        atx_i64 each[ATX_WIDTH];
        take_offsets(each, f, n, bases.ahead, rank);
        const int v = f->inner[n];
        w->texels[v] = direct_texels(&bases, each, w->narrow.spots[v], rank, type, channels);
        sum = atx_vf32_add(sum, atx_vf32_from_bits(w->texels[v]));
    }
    for (int n = 0; n < f->edge_count + f->outside_count; n++) {
        const int v = n < f->edge_count ? f->edge[n] : f->outside[n - f->edge_count];
        atx_vi32 words[2];
        atx_vf32_encode_chunk(&w->narrow, v, 0, channels, type, words);
        w->texels[v] = words[0];
    }
    return all_plain(sum, type);
}

/* Makes the output texels of a block that has been located. Returns false if it cannot. */
STAGE bool read_listed(workspace *w, const atx_view *view, chunk c) {
    atx_vf32_read_rest(&w->footprint, &w->narrow, view, c);
    WITH_TEXELS(view->form,
                WITH_RANK(view->form.rank, return read_listed_each(w, view, rank, type, channels)))
    return false;
}

/* For channels of one byte, whose opaque alpha is 255. */
STAGE void swizzle_texels(workspace *w, const atx_view *view, int vectors) {
    atx_u32 from = 0, opaque = 0;
    for (int c = 0; c < view->outputs; c++) {
        const int channel = atx_swizzled(view->swizzle, c);
        from |= (channel < 0 ? 0x80U : (atx_u32)channel) << 8 * c;
        opaque |= (channel == -ATX_SWIZZLE_OPAQUE ? 0xffU : 0) << 8 * c;
    }
    for (int v = 0; v < vectors; v++)
        w->texels[v] = atx_vi32_pick_bytes(w->texels[v], (atx_i32)from) | (atx_i32)opaque;
}

static void write_texels(workspace *w, const atx_task *task, const block *b, chunk c) {
    if (task->job->source.swizzle)
        swizzle_texels(w, &task->job->source, b->vectors);
    const atx_i64 pitch = (atx_i64)ATX_WIDTH * c.bytes;
    for (int v = 0; v < b->vectors && c.bytes < 4; v++)
        atx_vi32_store_packed(w->packed + v * pitch, w->texels[v], c.bytes);
    put_rows(task, b, c, c.bytes < 4 ? w->packed : (const char *)w->texels);
}

/* ---- Affine blocks that lie wholly inside: no test, no list, and 32-bit offsets along a row ----
 */

ATX_FN bool read_inside_each(workspace *w, const atx_job *job, const block *b, int rank,
                             atx_type type, int channels) {
    const atx_view *view = &job->source;
    const column_terms *columns = &w->columns;
    const int across = b->across;
    row_terms terms[MOST_ROWS][ATX_VIEW_RANK];
    const char *start[MOST_ROWS] = {view->texels};
    atx_vi32 *offsets = w->row_offsets;
    for (int row = 0; row < b->rows; row++) {
        start[row] = view->texels + columns->first_offset;
        ATX_UNROLL
        for (int a = 0; a < rank; a++) {
            const atx_i64 term = row_term(job, b, row, a);
            start[row] += ((term >> 32) - view->axis[a].first) * view->axis[a].stride;
            terms[row][a] = row_terms_of(term);
        }
        for (int i = 0; i < across; i++) {
            atx_vi32 offset = columns->offset[i];
            ATX_UNROLL
            for (int a = 0; a < rank; a++)
                offset += carry(columns->flipped_low[a][i], terms[row][a]) & columns->stride[a];
            *offsets++ = offset;
        }
    }
    look_ahead(&w->footprint, start[0] - view->texels);

    atx_vf32 sum = atx_vf32_splat(0);
    for (int row = 0, v = 0, rows = b->rows; row < rows; row++) {
        const tap_bases bases = bases_at(start[row], view, w->footprint.ahead, rank);
        for (int i = 0; i < across; i++, v++) {
            atx_i64 each[ATX_WIDTH];
            atx_vf32_spot spots[ATX_VIEW_RANK];
            atx_voffsets_widen(&w->row_offsets[v], each);
            ask_ahead(bases.ahead, each, rank);
            ATX_UNROLL
            for (int a = 0; a < rank; a++)
                spots[a] =
                    anchor_spot(columns->high[a][i], columns->flipped_low[a][i], terms[row][a]);
            w->texels[v] = direct_texels(&bases, each, spots, rank, type, channels);
            sum = atx_vf32_add(sum, atx_vf32_from_bits(w->texels[v]));
        }
    }
    return all_plain(sum, type);
}

/* Makes the output texels of an affine block that lies inside. Returns false if it cannot. */
STAGE bool read_inside(workspace *w, const atx_job *job, const block *b) {
    const atx_form form = job->source.form;
    if (!w->columns.has_offsets)
        return false;
    WITH_TEXELS(form,
                WITH_RANK(form.rank, return read_inside_each(w, job, b, rank, type, channels)))
    return false;
}

#endif
