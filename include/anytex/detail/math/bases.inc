/* Template: the basis functions of the filters. They use real primitives alone, so src/glsl can
 * record them as GLSL.
 *
 * Each basis in tables/filters.h has a function NAME_weights(t, a, taps, order, weights), which
 * gives the weights for order 0, and their derivatives by t for orders 1 and 2. With an even number
 * of taps, t is the fraction, from 0 to 1. With an odd number it is the distance from the nearest
 * texel, from -0.5 to 0.5. `a` is Keys's parameter. */

ATX_FN void ATX_R(nearest_weights)(atx_real t, atx_scalar a, int taps, int order,
                                   atx_real *weights) {
    (void)t, (void)a, (void)taps;
    weights[0] = atx_splat(order == 0);
}

ATX_FN void ATX_R(linear_weights)(atx_real t, atx_scalar a, int taps, int order,
                                  atx_real *weights) {
    (void)a, (void)taps;
    weights[1] = order == 0 ? t : atx_splat(order == 1);
    weights[0] = atx_sub(atx_splat(order == 0), weights[1]);
}

/* The cubics are symmetric, so each gives the two taps on one side: the inner one at distance t,
 * and the one beyond it. s is 1 - t. */
#define ATX_SYMMETRIC_CUBIC(side)                                                                  \
    const atx_real s = atx_sub(atx_splat(1), t);                                                   \
    ATX_R(side)(t, s, a, order, &weights[1], &weights[0]);                                         \
    ATX_R(side)(s, t, a, order, &weights[2], &weights[3]);                                         \
    weights[2] = order % 2 ? atx_neg(weights[2]) : weights[2];                                     \
    weights[3] = order % 2 ? atx_neg(weights[3]) : weights[3]

ATX_FN void ATX_R(bspline_side)(atx_real t, atx_real s, atx_scalar a, int order, atx_real *inner,
                                atx_real *outer) {
    (void)a;
    if (order == 0) {
        *inner =
            atx_fma(atx_mul(t, t), atx_fma(t, atx_splat(0.5), atx_splat(-1)), atx_splat(2.0 / 3));
        *outer = atx_mul(atx_mul(s, s), atx_mul(s, atx_splat(1.0 / 6)));
    } else if (order == 1) {
        *inner = atx_mul(t, atx_fma(t, atx_splat(1.5), atx_splat(-2)));
        *outer = atx_mul(s, atx_mul(s, atx_splat(-0.5)));
    } else {
        *inner = atx_fma(t, atx_splat(3), atx_splat(-2));
        *outer = s;
    }
}

/* Other degrees are raised one at a time, as Cox and de Boor do. For a derivative, the last steps
 * are differences. */
ATX_FN void ATX_R(bspline_weights)(atx_real t, atx_scalar a, int taps, int order,
                                   atx_real *weights) {
    if (taps == 4) {
        ATX_SYMMETRIC_CUBIC(bspline_side);
        return;
    }
    const atx_real along = taps % 2 ? atx_add(t, atx_splat(0.5)) : t;
    const int raised = taps - 1 - order;
    weights[0] = atx_splat(raised > 3 ? (raised > 4 ? 1.0 / 120 : 1.0 / 24)
                                      : (raised > 2   ? 1.0 / 6
                                         : raised > 1 ? 0.5
                                                      : 1));
    ATX_UNROLL
    for (int degree = 1; degree < taps; degree++) {
        atx_real carried = atx_splat(0);
        ATX_UNROLL
        for (int j = 0; j < degree; j++) {
            const atx_real was = weights[j];
            weights[j] = degree > raised ? atx_sub(carried, was)
                                         : atx_fma(atx_sub(atx_splat(j + 1), along), was, carried);
            carried =
                degree > raised ? was : atx_mul(atx_add(along, atx_splat(degree - 1 - j)), was);
        }
        weights[degree] = carried;
    }
}

/* These are in factors, so that they are exactly 0 and 1 at the centres whatever `a` is. */
ATX_FN void ATX_R(keys_side)(atx_real t, atx_real s, atx_scalar a, int order, atx_real *inner,
                             atx_real *outer) {
    if (order == 0) {
        *inner = atx_mul(s, atx_fnma(atx_splat(a + 2), atx_mul(t, t), atx_add(atx_splat(1), t)));
        *outer = atx_mul(atx_mul(s, s), atx_mul(t, atx_splat(a)));
    } else if (order == 2) {
        *inner = atx_fma(atx_splat(a + 2), atx_fma(t, atx_splat(6), atx_splat(-2)), atx_splat(-2));
        *outer = atx_mul(atx_splat(a), atx_fma(t, atx_splat(6), atx_splat(-4)));
    } else {
        *inner = atx_mul(
            t, atx_fma(atx_splat(a + 2), atx_fma(t, atx_splat(3), atx_splat(-2)), atx_splat(-2)));
        *outer = atx_mul(atx_mul(s, atx_splat(a)), atx_fnma(t, atx_splat(3), atx_splat(1)));
    }
}

ATX_FN void ATX_R(keys_weights)(atx_real t, atx_scalar a, int taps, int order, atx_real *weights) {
    (void)taps;
    ATX_SYMMETRIC_CUBIC(keys_side);
}

#include "anytex/detail/math/lanczos.inc"
