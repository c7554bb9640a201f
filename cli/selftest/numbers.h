/* The numbers in an array of any type, read with no help from the library. */
#ifndef ANYTEX_CLI_SELFTEST_NUMBERS_H
#define ANYTEX_CLI_SELFTEST_NUMBERS_H

#include "base/grid.h"

static inline bool is_packed(atx_type type) {
    return atx_format_channels(type, ATX_ORDER_STORED) > 0;
}

/* Whether the library blends this type in float64. */
static inline bool is_wide(atx_type type) {
    return type == ATX_F64 || type == ATX_U32 || type == ATX_I32;
}

/* One channel of the texel at `texel`, as stored: unorm8 gives 0 to 255. */
double number_stored(const atx_array *array, const char *texel, int channel);

/* What that channel stands for, in a blend of float64 if `wide`, else of float32. */
double number_meant(const atx_array *array, const char *texel, int channel, bool wide);

/* The greatest gap between two values of a channel that are no larger than `largest`. */
double number_step(atx_type type, int channel, double largest);

#endif
