/* The rules of docs/formats.md: channel orders, packed types and sRGB. */
#ifndef TESTS_ORACLE_FORMATS_H
#define TESTS_ORACLE_FORMATS_H

#include "support/grid.h"

enum { ALL_TYPES = ATX_UNORM2101010 + 1, ALL_ORDERS = ATX_ORDER_LUMINANCE_ALPHA + 1 };

/* What a grid's bytes stand for. The grid of a coded type holds its bytes, or its words. */
typedef struct texel_format {
    atx_type coded; /* srgb8 or a packed type; 0 for the grid's own */
    atx_order order;
} texel_format;

static inline bool format_is_packed(texel_format f) { return f.coded > ATX_SRGB8; }
static inline texel_format format_of(atx_type type, atx_order order) {
    return (texel_format){type < TYPES ? 0 : type, order};
}

/* The channels that the format stores, or 0 if it takes any number. */
int format_fixed_channels(texel_format f);
bool format_is_valid(texel_format f);
/* Turns the shape of the stored channels into that of the grid that holds them, and back. */
grid format_shape(texel_format f, grid shape);
int64_t format_channels(texel_format f, const grid *stored);
atx_array format_array(texel_format f, atx_array array);

/* The first of red, green, blue and alpha that a stored channel stands for, or GIVES_ONE. */
enum { GIVES_ZERO = -2, GIVES_ONE = -1 };
int order_value(atx_order order, int channel);
/* Which of the texels' stored channels a result's stored channel gets, or which constant. */
int order_source(atx_order texels, int64_t channels, atx_order result, int channel);

double srgb_light(double byte);
double srgb_byte(double light);

/* These count values in memory order, with a packed texel's fields as its channels. */
bool code_is_srgb(texel_format f, const grid *stored, int64_t value);
uint32_t code_highest(texel_format f, int64_t value);
uint32_t code_at(texel_format f, const grid *stored, int64_t value);
uint32_t code_unused_bits(texel_format f, const grid *stored, int64_t element);
/* The stored channels as f64. */
grid format_decode(texel_format f, const grid *stored);
/* Whether encoding some number from `low` to `high` may give this value. */
bool format_allows(texel_format f, const grid *stored, int64_t value, double low, double high);

#endif
