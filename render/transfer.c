/* Transfer functions: the colour and opacity of each strength. */
#include "transfer.h"

#include <math.h>

enum { STOPS = 3 };
typedef double palette[STOPS][3];

/* The colours at strengths 0, 1/2 and 1. Their hues stay apart for the colour-blind. */
static const palette ALONE = {{0.72, 0.40, 0.30}, {1.00, 0.86, 0.72}, {1.00, 1.00, 0.96}};
static const palette WHITE = {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}};
static const palette TOGETHER[RENDER_MAX_SOURCES] = {
    {{0.70, 0.70, 0.70}, {0.90, 0.90, 0.90}, {1.00, 1.00, 1.00}},
    {{0.85, 0.20, 0.02}, {1.00, 0.45, 0.05}, {1.00, 0.65, 0.15}},
    {{0.05, 0.25, 0.85}, {0.15, 0.50, 1.00}, {0.35, 0.70, 1.00}},
    {{0.00, 0.50, 0.25}, {0.05, 0.75, 0.40}, {0.30, 0.92, 0.55}}};

static double channel_at(const look *style, double strength, int channel) {
    const bool is_flat = style->mode == RENDER_MIP || style->mode == RENDER_SLICES;
    const bool white = style->coloured || (is_flat && style->palette == 0);
    const double(*stops)[3] = white ? WHITE : style->accompanied ? TOGETHER[style->palette] : ALONE;
    const double place = (style->mode == RENDER_ISO ? 0.65 : strength) * (STOPS - 1);
    const int stop = (int)fmin(place, STOPS - 2);
    return stops[stop][channel] +
           (place - stop) * (stops[stop + 1][channel] - stops[stop][channel]);
}

/* The optical depth of one texel. It rises slowly at first, which clears what noise is left. A
 * thin volume is denser, so that it too can be opaque. */
static double extinction(const look *style, double strength) {
    const double rise = fmin(fmax((strength - 0.04) / 0.7, 0), 1);
    return fmax(1.5, 8 / (double)style->thinnest) * rise * rise * (3 - 2 * rise);
}

static double opacity(const look *style, double strength) {
    switch (style->mode) {
    case RENDER_MIP: return strength;
    case RENDER_ISO: return 1;
    default: return -expm1(-extinction(style, strength) * style->stride);
    }
}

void transfer_fill(const look *style, float table[TRANSFER_SIZE][4]) {
    for (int i = 0; i < TRANSFER_SIZE; i++) {
        const double strength = i / (TRANSFER_SIZE - 1.0);
        for (int c = 0; c < 3; c++)
            table[i][c] = (float)channel_at(style, strength, c);
        table[i][3] = (float)opacity(style, strength);
    }
}

float transfer_cover(const look *style) {
    if (style->mode == RENDER_MIP)
        return !style->accompanied ? 1 : style->see_through ? 0.6F : 0.8F;
    return style->see_through ? 0.45F : 1;
}

/* A single slice has no slope across it, so the slopes along it would mislead. */
float transfer_flat(const look *style) {
    return style->thinnest == 1 ? 1e9F : style->mode == RENDER_ISO ? 1e-6F : 0.01F;
}
