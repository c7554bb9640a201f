/* The fused multiply-add that the library has on Windows, for processors that lack one. */
#include "support/target.h"

#if defined(_WIN32) && defined(__x86_64__)
#include <float.h>
#include <math.h>
#include <string.h>

#include "../src/platform/windows_fma.h"
#include "support/random.h"

static bool is_same(double a, double b) {
    return (isnan(a) && isnan(b)) || (a == b && signbit(a) == signbit(b));
}

__attribute__((target("fma"))) static void check_float(float a, float b, float c) {
    CHECK(is_same(atx_software_fmaf(a, b, c), __builtin_fmaf(a, b, c)), "fmaf(%a, %a, %a)", a, b,
          c);
}

__attribute__((target("fma"))) static void check_double(double a, double b, double c) {
    CHECK(is_same(atx_software_fma(a, b, c), __builtin_fma(a, b, c)), "fma(%a, %a, %a)", a, b, c);
}

/* A number of few bits makes ties likely, which a far smaller addend must then break. */
static double draw(rng *r, int digits, int reach) {
    const int bits = (int)random_int(r, 1, digits);
    const double whole = rint(ldexp(random_real(r, -1, 1), bits));
    return ldexp(whole, (int)random_int(r, -reach, reach) - bits);
}

static void the_software_fma_has_the_instructions_bits(const target *t) {
    (void)t;
    if (!__builtin_cpu_supports("fma")) {
        check_skip("avx2", "the processor has no FMA to compare with");
        return;
    }
    static const double edges[] = {
        0,        -0.0,    1,        -1,           INFINITY,     -INFINITY,
        NAN,      FLT_MAX, -FLT_MAX, FLT_TRUE_MIN, DBL_TRUE_MIN, DBL_MAX,
        -DBL_MAX, 0.5};
    const int n = COUNT(edges);
    for (int i = 0; i < n * n * n; i++) {
        const double a = edges[i % n], b = edges[i / n % n], c = edges[i / n / n];
        check_float((float)a, (float)b, (float)c);
        check_double(a, b, c);
    }
    rng r = {1};
    for (int i = 0; i < 300000; i++) {
        const float x = (float)draw(&r, FLT_MANT_DIG, 75), y = (float)draw(&r, FLT_MANT_DIG, 75);
        check_float(x, y, -x * y);
        check_float(x, y, (float)(x * y * draw(&r, FLT_MANT_DIG, 70)));
        const double a = draw(&r, DBL_MANT_DIG, 540), b = draw(&r, DBL_MANT_DIG, 540);
        check_double(a, b, -a * b);
        check_double(a, b, a * b * draw(&r, DBL_MANT_DIG, 150));
    }
}

const test windows_fma_tests[] = {TEST(the_software_fma_has_the_instructions_bits, ONCE), {0}};
#else
const test windows_fma_tests[] = {{0}};
#endif
