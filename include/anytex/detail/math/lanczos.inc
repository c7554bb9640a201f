/* Template: the weights of Lanczos's filter, sinc(x) sinc(x / lobes), scaled to add up to 1.
 *
 * With s = 1 - t, the factor sin(pi t) / (pi t s) of sinc(x) is the same for every tap, and the
 * scaling cancels it. What is left is s and t for the two inner taps, and t s / x with alternating
 * signs for the others, so a texel's centre gets exactly that texel. */

/* A function of t, and its derivatives up to the order in hand. */
typedef struct ATX_R(jet) {
    atx_real of[3];
} ATX_R(jet);

ATX_FN ATX_R(jet) ATX_R(jet_of)(atx_real value, atx_real first, atx_real second) {
    const ATX_R(jet) jet = {{value, first, second}};
    return jet;
}

ATX_FN ATX_R(jet) ATX_R(jet_times)(ATX_R(jet) a, ATX_R(jet) b, int order) {
    ATX_R(jet) product = ATX_R(jet_of)(atx_mul(a.of[0], b.of[0]), atx_splat(0), atx_splat(0));
    if (order > 0)
        product.of[1] = atx_fma(a.of[1], b.of[0], atx_mul(a.of[0], b.of[1]));
    if (order > 1)
        product.of[2] = atx_fma(atx_add(a.of[1], a.of[1]), b.of[1],
                                atx_fma(a.of[2], b.of[0], atx_mul(a.of[0], b.of[2])));
    return product;
}

ATX_FN ATX_R(jet) ATX_R(jet_inverse)(ATX_R(jet) a, int order) {
    const atx_real r = atx_div(atx_splat(1), a.of[0]);
    ATX_R(jet) inverse = ATX_R(jet_of)(r, atx_splat(0), atx_splat(0));
    if (order > 0)
        inverse.of[1] = atx_neg(atx_mul(atx_mul(a.of[1], r), r));
    if (order > 1)
        inverse.of[2] = atx_mul(
            atx_neg(r), atx_fma(atx_add(a.of[1], a.of[1]), inverse.of[1], atx_mul(a.of[2], r)));
    return inverse;
}

/* sinc(x / lobes), from its series in the square. */
ATX_FN ATX_R(jet) ATX_R(lanczos_window)(atx_real x, int lobes, int order) {
    const atx_scalar series[15] = {(atx_scalar)1.0,
                                   (atx_scalar)-1.6449340668482264,
                                   (atx_scalar)0.8117424252833536,
                                   (atx_scalar)-0.19075182412208422,
                                   (atx_scalar)0.0261478478176548,
                                   (atx_scalar)-0.0023460810354558235,
                                   (atx_scalar)0.000148428793031071,
                                   (atx_scalar)-6.975873661656381e-06,
                                   (atx_scalar)2.5312174041370274e-07,
                                   (atx_scalar)-7.304711822217775e-09,
                                   (atx_scalar)1.7165384749821432e-10,
                                   (atx_scalar)-3.3481335350440666e-12,
                                   (atx_scalar)5.507458912150965e-14,
                                   (atx_scalar)-7.743082723388031e-16,
                                   (atx_scalar)9.411473315855849e-18}; /* (-pi^2)^n / (2n + 1)! */
    const atx_real inverse = atx_splat(1.0 / lobes), y = atx_mul(x, inverse),
                   square = atx_mul(y, y);
    ATX_R(jet)
    sum = ATX_R(jet_of)(atx_splat(series[ATX_BY_WIDTH(9, 14)]), atx_splat(0), atx_splat(0));
    ATX_UNROLL
    for (int n = ATX_BY_WIDTH(8, 13); n >= 0; n--) {
        if (order > 1)
            sum.of[2] = atx_fma(sum.of[2], square, sum.of[1]);
        if (order > 0)
            sum.of[1] = atx_fma(sum.of[1], square, sum.of[0]);
        sum.of[0] = atx_fma(sum.of[0], square, atx_splat(series[n]));
    }
    return ATX_R(jet_of)(sum.of[0], atx_mul(atx_mul(y, sum.of[1]), atx_splat(2.0 / lobes)),
                         atx_mul(atx_fma(atx_mul(square, atx_splat(4)), sum.of[2], sum.of[1]),
                                 atx_splat(2.0 / (lobes * lobes))));
}

/* GLSL calls one copy of the window, to keep its source short. */
#ifndef ATX_LANCZOS_WINDOW
#define ATX_LANCZOS_WINDOW ATX_R(lanczos_window)
#endif

ATX_FN void ATX_R(lanczos_weights)(atx_real t, atx_scalar a, int taps, int order,
                                   atx_real *weights) {
    const atx_real zero = atx_splat(0), one = atx_splat(1);
    const ATX_R(jet) rising = ATX_R(jet_of)(t, one, zero),
                     falling = ATX_R(jet_of)(atx_sub(one, t), atx_splat(-1), zero),
                     both = ATX_R(jet_times)(rising, falling, order);
    ATX_R(jet) each[ATX_MOST_TAPS], total = ATX_R(jet_of)(zero, zero, zero);
    (void)a;
    ATX_UNROLL
    for (int j = 0; j < taps; j++) {
        const int texel = j + 1 - taps / 2, sign = texel % 2 ? -1 : 1;
        const atx_real x = atx_sub(t, atx_splat(texel));
        const ATX_R(jet) signed_x = ATX_R(jet_of)(sign < 0 ? atx_neg(x) : x, atx_splat(sign), zero);
        const ATX_R(jet) sinc =
            texel == 0   ? falling
            : texel == 1 ? rising
                         : ATX_R(jet_times)(both, ATX_R(jet_inverse)(signed_x, order), order);
        each[j] = ATX_R(jet_times)(sinc, ATX_LANCZOS_WINDOW(x, taps / 2, order), order);
        ATX_UNROLL
        for (int k = 0; k < 3; k++)
            total.of[k] = atx_add(total.of[k], each[j].of[k]);
    }
    total = ATX_R(jet_inverse)(total, order);
    ATX_UNROLL
    for (int j = 0; j < taps; j++) {
        const ATX_R(jet) weight = ATX_R(jet_times)(each[j], total, order);
        weights[j] = order == 0 ? weight.of[0] : order == 1 ? weight.of[1] : weight.of[2];
    }
}
