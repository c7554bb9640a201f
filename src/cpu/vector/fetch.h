/* Loads the taps of a block as raw words. This stage does nothing else, so that the processor can
 * have many cache misses in flight. */
#ifndef ANYTEX_CPU_VECTOR_FETCH_H
#define ANYTEX_CPU_VECTOR_FETCH_H

#include "cpu/vector/block.h"

#define WORDS ((atx_i64)VECTORS * ATX_VIEW_TAPS)

/* A block's vectors, sorted by what their lanes need. */
typedef struct {
    int inner_count, edge_count, outside_count;
    atx_u8 inner[VECTORS];   /* every tap is a stored texel, at a fixed offset from the first */
    atx_u8 outside[VECTORS]; /* only the border */
    atx_u8 edge[VECTORS];    /* anything else */
    atx_voffsets offsets[VECTORS]; /* of each inner vector's first taps */
    atx_vi32 words[2 * WORDS];     /* [inner vector][tap], and then the same for second words */
} footprint;

/* The axes along which a filter takes two taps. */
ATX_FN int blended_axes(const atx_form *form) {
    return form->filter == ATX_LINEAR ? form->rank : 0;
}

ATX_FN void load_chunk(const char *base, const atx_i64 *each, int bytes, atx_vi32 *low,
                       atx_vi32 *high) {
    if (bytes == 8)
        atx_vi32_load_each_pair(base, each, low, high);
    else if (bytes == 3)
        *low = (atx_vi32_load_each(base, each, 2) & 0xffff) |
               atx_vi32_shift_left(atx_vi32_load_each(base + 2, each, 1), 16);
    else
        *low = atx_vi32_load_each(base, each, bytes);
}

/* Two texels that touch, in as few loads as will not read past them. */
ATX_FN void load_neighbours(const char *base, const atx_i64 *each, int bytes, atx_vi32 *taps) {
    if (bytes == 4) {
        atx_vi32_load_each_pair(base, each, &taps[0], &taps[1]);
    } else if (bytes == 3) {
        taps[0] = atx_vi32_load_each(base, each, 4);
        taps[1] = atx_vi32_shift_right(atx_vi32_load_each(base + 2, each, 4), 8);
    } else {
        taps[0] = atx_vi32_load_each(base, each, 2 * bytes);
        taps[1] = atx_vi32_shift_right(taps[0], 8 * bytes);
    }
}

ATX_FN void fetch_each(footprint *f, const char *const *bases, int taps, int bytes, int paired) {
    atx_vi32 *words = f->words;
    for (const atx_voffsets *at = f->offsets, *end = at + f->inner_count; at < end; at++) {
        atx_i64 each[ATX_WIDTH];
        ATX_UNROLL
        for (int lane = 0; lane < ATX_WIDTH; lane++)
            each[lane] = at->each[lane];
        for (int tap = 0; tap < taps; tap += 1 + paired, words += 1 + paired) {
            if (paired)
                load_neighbours(bases[tap], each, bytes, words);
            else
                load_chunk(bases[tap], each, bytes, words, words + WORDS);
        }
    }
}

STAGE void fetch(footprint *f, const atx_view *view, chunk c) {
    const int axes = blended_axes(&view->form), taps = 1 << axes;
    const char *bases[ATX_VIEW_TAPS];
    for (int tap = 0; tap < taps; tap++)
        bases[tap] =
            view->texels + c.first * view->channel_stride + atx_tap_offset(view, axes, tap);
    const bool paired = axes > 0 && view->axis[0].stride == c.bytes;
    switch (c.bytes) {
    case 1: paired ? fetch_each(f, bases, taps, 1, 1) : fetch_each(f, bases, taps, 1, 0); break;
    case 2: paired ? fetch_each(f, bases, taps, 2, 1) : fetch_each(f, bases, taps, 2, 0); break;
    case 3: paired ? fetch_each(f, bases, taps, 3, 1) : fetch_each(f, bases, taps, 3, 0); break;
    case 4: paired ? fetch_each(f, bases, taps, 4, 1) : fetch_each(f, bases, taps, 4, 0); break;
    default: fetch_each(f, bases, taps, 8, 0); break;
    }
}

/* Taps that each have their own offsets. */
STAGE void load_taps(const char *base, const atx_voffsets *offsets, int taps, int bytes,
                     atx_vi32 (*words)[ATX_VIEW_TAPS]) {
    for (int tap = 0; tap < taps; tap++) {
        atx_vi32 *low = &words[0][tap], *high = &words[1][tap];
        switch (bytes) {
        case 1: load_chunk(base, offsets[tap].each, 1, low, high); break;
        case 2: load_chunk(base, offsets[tap].each, 2, low, high); break;
        case 3: load_chunk(base, offsets[tap].each, 3, low, high); break;
        case 4: load_chunk(base, offsets[tap].each, 4, low, high); break;
        default: load_chunk(base, offsets[tap].each, 8, low, high); break;
        }
    }
}

#endif
