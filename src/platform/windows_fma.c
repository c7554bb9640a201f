#include "platform/windows_fma.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

__extension__ typedef __float128 quad;
__extension__ typedef unsigned __int128 quad_bits;

/* The product is exact in the wider type. An inexact sum is moved to the neighbour whose last bit
 * is odd, so that narrowing it cannot meet a tie that the true sum lacks. The error is NaN if the
 * sum is not finite. */
#define SOFTWARE_FMA(name, Real, Wide, Bits)                                                       \
    Real name(Real a, Real b, Real c) {                                                            \
        const Wide product = (Wide)a * b;                                                          \
        Wide sum = product + c;                                                                    \
        const Wide of_c = sum - product, error = (product - (sum - of_c)) + (c - of_c);            \
        if (error < 0 || error > 0) {                                                              \
            Bits bits;                                                                             \
            memcpy(&bits, &sum, sizeof bits);                                                      \
            bits = (bits - ((error < 0) != (sum < 0))) | 1;                                        \
            memcpy(&sum, &bits, sizeof bits);                                                      \
        }                                                                                          \
        return (Real)sum;                                                                          \
    }
SOFTWARE_FMA(atx_software_fmaf, float, double, uint64_t)
SOFTWARE_FMA(atx_software_fma, double, quad, quad_bits)

__attribute__((target("fma"))) static float hardware_fmaf(float a, float b, float c) {
    return _mm_cvtss_f32(_mm_fmadd_ss(_mm_set_ss(a), _mm_set_ss(b), _mm_set_ss(c)));
}

__attribute__((target("fma"))) static double hardware_fma(double a, double b, double c) {
    return _mm_cvtsd_f64(_mm_fmadd_sd(_mm_set_sd(a), _mm_set_sd(b), _mm_set_sd(c)));
}

float fmaf(float a, float b, float c) {
    return __builtin_cpu_supports("fma") ? hardware_fmaf(a, b, c) : atx_software_fmaf(a, b, c);
}

double fma(double a, double b, double c) {
    return __builtin_cpu_supports("fma") ? hardware_fma(a, b, c) : atx_software_fma(a, b, c);
}
#endif
