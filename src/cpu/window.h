/* Template: filters one bundle through a window, whose row i holds texel i of every strand. */

#include "shared/segment.h"

#define ATX_UNPACK ATX_JOIN(atx_, f, ATX_BITS, _unpack)
#define ATX_OWN_TYPE ATX_BY_WIDTH(ATX_F32, ATX_F64)

static void ATX_R(decode_run)(atx_scalar *to, int64_t pitch, const char *from, int64_t step,
                              int count, atx_type type) {
    if (type == ATX_OWN_TYPE && pitch == 1 && step == sizeof *to) {
        memcpy(to, from, sizeof *to * count);
        return;
    }
#define ATX_DECODE_RUN(constant, name, bytes, ...)                                                 \
    if (type == (constant) && atx_type_is_wide(constant) == (ATX_BITS == 64))                      \
        for (int i = 0; i < count; i++)                                                            \
            to[i * pitch] = ATX_UNPACK(atx_load_bits(from + i * step, bytes), constant);
    ATX_TYPES(ATX_DECODE_RUN)
#undef ATX_DECODE_RUN
}

/* Texels first .. end - 1 of the extended lines of `run` adjacent lanes, a row at a time. */
static void ATX_R(gather_rows)(const atx_strands *strands, const atx_bundle *bundle, int lane,
                               int run, int first, int end, atx_scalar *row) {
    const atx_pass *pass = &strands->pass;
    const atx_type type = pass->type[ATX_FROM];
    const int last = pass->segments * pass->length + ATX_SEGMENT_REACH - 1;
    for (int i = first; i < end; i++, row += strands->lanes) {
        const char *from = bundle->line[lane].at[ATX_FROM] +
                           atx_pass_texel(pass, atx_i32_min(i, last)) * pass->step[ATX_FROM];
        if (run == 1 && type == ATX_OWN_TYPE)
            memcpy(row, from, sizeof *row);
        else
            ATX_R(decode_run)(row, 1, from, atx_type_bytes(type), run, type);
        for (int j = 0; pass->address == ATX_BORDER && !atx_i32_within(i, pass->size) && j < run;
             j++) {
            const atx_scalar border = (atx_scalar)bundle->border[lane + j];
            row[j] = isfinite(border) ? border : row[j];
        }
    }
}

/* Fills `count` rows from texel `at` of each strand on. */
static void ATX_R(gather)(const atx_strands *strands, const atx_bundle *bundle, int at, int count,
                          atx_scalar *rows) {
    const atx_pass *pass = &strands->pass;
    const int64_t pitch = strands->lanes, step = pass->step[ATX_FROM];
    for (int lane = 0, run = 0; lane < bundle->count; lane += run) {
        run = atx_bundle_run(bundle, lane, ATX_FROM, atx_type_bytes(pass->type[ATX_FROM]));
        const int first = bundle->first[lane] + at, end = first + count;
        const int low = atx_i32_max(first, 0), high = atx_i32_min(end, pass->size);
        atx_scalar *column = rows + lane;
        if (run > 1 || low >= high) {
            ATX_R(gather_rows)(strands, bundle, lane, run, first, end, column);
            continue;
        }
        ATX_R(gather_rows)(strands, bundle, lane, 1, first, low, column);
        ATX_R(decode_run)
        (column + (low - first) * pitch, pitch, bundle->line[lane].at[ATX_FROM] + low * step, step,
         high - low, pass->type[ATX_FROM]);
        ATX_R(gather_rows)(strands, bundle, lane, 1, high, end, column + (high - first) * pitch);
    }
}

static void ATX_R(scatter)(const atx_strands *strands, const atx_bundle *bundle, int at, int count,
                           const atx_scalar *rows) {
    const int64_t pitch = strands->lanes, step = strands->pass.step[ATX_TO];
    for (int lane = 0, run = 0; lane < bundle->count; lane += run) {
        run = atx_bundle_run(bundle, lane, ATX_TO, sizeof *rows);
        const int first = bundle->first[lane] + at;
        const int stored = atx_i32_min(count, strands->pass.size - first);
        char *line = bundle->line[lane].at[ATX_TO];
        for (int i = 0; run > 1 && i < stored; i++)
            memcpy(line + (first + i) * step, rows + i * pitch + lane, sizeof *rows * run);
        for (int i = 0; run == 1 && i < stored; i++)
            memcpy(line + (first + i) * step, rows + i * pitch + lane, sizeof *rows);
    }
}

/* The window starts ATX_SEGMENT_REACH rows before the `count` that get coefficients. */
static void ATX_R(filter_window)(const atx_strands *strands, int lanes, int count,
                                 const atx_real *window, atx_real *coefficients) {
    const int width = sizeof(atx_real) / sizeof(atx_scalar), length = strands->pass.length;
    const int64_t pitch = strands->lanes / width;
    for (int row = 0; row < count; row += length)
        for (int v = 0; v * width < lanes; v++) {
            const atx_real *before = window + row * pitch + v;
            const atx_real *own = before + ATX_SEGMENT_REACH * pitch;
            ATX_R(filter_segment)
            (before, own, own + length * pitch, length, pitch, coefficients + row * pitch + v);
        }
}

/* Texels are read before a pass in place can change them: the tail, which is the rows beyond the
 * strand or the line, at the start, and those that two chunks share with the first of the two. */
static void ATX_R(filter_bundle)(const atx_strands *strands, int64_t number, void *scratch) {
    enum { REACH = ATX_SEGMENT_REACH, TAIL = ATX_SEGMENT + REACH, WINDOW = ATX_CHUNK + 2 * REACH };
    enum { ROWS = TAIL + WINDOW + ATX_CHUNK };
    _Static_assert(sizeof(atx_scalar) * ATX_WIDE_BUNDLE * ROWS <= ATX_SCRATCH_BYTES, "it fits");
    const int64_t pitch = strands->lanes;
    const size_t row_bytes = sizeof(atx_scalar) * pitch;
    const int span = strands->span, body = atx_i32_min(span, strands->pass.size);
    atx_scalar *tail = scratch, *window = tail + TAIL * pitch;
    atx_scalar *coefficients = window + WINDOW * pitch;
    atx_bundle bundle;
    atx_find_bundle(strands, number, &bundle);
    if (bundle.count < strands->lanes)
        memset(scratch, 0, row_bytes * ROWS);
    ATX_R(gather)(strands, &bundle, body, span + REACH - body, tail);
    for (int at = 0; at < span; at += ATX_CHUNK) {
        const int count = atx_i32_min(ATX_CHUNK, span - at), kept = at ? 2 * REACH : 0;
        const int first = at - REACH + kept, end = at + count + REACH;
        const int fresh = atx_i32_max(atx_i32_min(end, body) - first, 0);
        memcpy(window, window + ATX_CHUNK * pitch, row_bytes * kept);
        ATX_R(gather)(strands, &bundle, first, fresh, window + kept * pitch);
        memcpy(window + (kept + fresh) * pitch, tail + atx_i32_max(first - body, 0) * pitch,
               row_bytes * (end - first - fresh));
        ATX_R(filter_window)
        (strands, bundle.count, count, (const atx_real *)window, (atx_real *)coefficients);
        ATX_R(scatter)(strands, &bundle, at, count, coefficients);
    }
}

#undef ATX_UNPACK
#undef ATX_OWN_TYPE
