/* Every call of anytex/kernel.h at each of some points, as plain data. */
#ifndef TESTS_EVERY_CALL_H
#define TESTS_EVERY_CALL_H

#include <anytex/kernel.h>

enum { POINTS = 203, CHANNELS = 4, LEVELS = 3, LAYERS = 2 };

/* A position is this times the number given, so that a compiler has a product that it could fuse.
 */
#define FACTOR 3

/* The calls in the order that judge.c relies on: samples, derivatives, fetches, then loads. */
// clang-format off
#define CALLS(X)                                                                                   \
    X(SAMPLE) X(SAMPLE_V) X(TYPED) X(TYPED_V) X(MANY) X(MANY_V) X(EVAL_F32) X(EVAL_F64)            \
    X(EVAL_F32_AS) X(EVAL_F64_AS) X(GRADIENT) X(GRADIENT_AS) X(GRADIENT_MANY)                      \
    X(HESSIAN_F32) X(HESSIAN_F32_AS) X(HESSIAN_F64) X(HESSIAN_F64_AS)                              \
    X(LOD) X(LOD_V) X(GRAD) X(GRAD_V)                                                              \
    X(DIFFERENCE) X(DIFFERENCE_MANY)                                                               \
    X(FETCH) X(FETCH_V) X(FETCH_RAW)                                                               \
    X(LOAD) X(LOAD_V) X(LOAD_RAW)
// clang-format on
#define CALL_NUMBER(name) name,
enum { CALLS(CALL_NUMBER) CALL_COUNT };

/* Each of these deposits at every point, into a surface of its own. */
// clang-format off
#define DEPOSITS(X)                                                                                \
    X(DEPOSIT) X(DEPOSIT_AS) X(DEPOSIT_V) X(DEPOSIT_V_AS)                                          \
    X(DEPOSIT_F32) X(DEPOSIT_F32_AS) X(DEPOSIT_F64) X(DEPOSIT_F64_AS)
// clang-format on
enum { DEPOSITS(CALL_NUMBER) DEPOSIT_COUNT };

typedef struct trial {
    atx_view view;       /* linear, with CHANNELS of f32 and LEVELS */
    atx_view stack;      /* LAYERS of one f32 texel, which holds the layer's number plus 1 */
    atx_surface surface; /* of the same shape */
    atx_surface sums[DEPOSIT_COUNT]; /* likewise */
    float amounts[POINTS][CHANNELS]; /* to deposit */
    int rank;
    int size[3];
    float number[3][POINTS], position[3][POINTS];
    float lod[POINTS], derivatives[POINTS][9];
    int index[3][POINTS];
    float planes[CHANNELS * POINTS];          /* room for the several-points calls */
    double got[CALL_COUNT][POINTS][CHANNELS]; /* each load follows a store of stored_value() */
    int shape_is_right;
} trial;

ATX_INLINE float stored_value(int call, int point, int channel) {
    return (float)((call * POINTS + point) * CHANNELS + channel);
}

/* What is kept of a Hessian's call: the last channel's value, its derivative along the last axis,
 * and its second derivatives along that and x, and along x twice. */
ATX_INLINE int kept_of_hessian(int rank, int part) {
    const int last = CHANNELS - 1;
    return part == 0   ? last
           : part == 1 ? last * rank + rank - 1
                       : last * rank * rank + (part == 2 ? rank - 1 : 0);
}

/* Returns ATX_KERNEL_EXACT. */
#if !defined(__cplusplus)
int every_call(trial *t);
#elif !ATX_RTC
extern "C" int every_call(trial *t);
#endif

#endif
