/* A float64 number, with a bound on how far a correct library's own value may lie from it. */
#ifndef TESTS_ESTIMATE_H
#define TESTS_ESTIMATE_H

#include <math.h>

typedef struct estimate {
    double value, error;
} estimate;

/* `ulp` is the relative size of the last place in the arithmetic that the docs promise. */
#define ULP32 0x1p-23
#define ULP64 0x1p-52

static inline estimate exactly(double value) { return (estimate){value, 0}; }

/* One operation may lose an ulp, but a short result of exact operands is exact. */
static inline estimate rounded(double value, double error, double ulp) {
    if (error == 0 && (float)value == value)
        return exactly(value);
    return (estimate){value, error + ulp * (fabs(value) + error)};
}

static inline estimate negate(estimate a) { return (estimate){-a.value, a.error}; }

static inline estimate add(estimate a, estimate b, double ulp) {
    double sum = a.value + b.value;
    /* A sum that swallows its smaller term looks short, but is not exact. */
    double lost = isfinite(sum) ? fabs(sum - a.value - b.value) + fabs(sum - b.value - a.value) : 0;
    return rounded(sum, a.error + b.error + lost, ulp);
}

static inline estimate multiply(estimate a, estimate b, double ulp) {
    double error = fabs(a.value) * b.error + fabs(b.value) * a.error + a.error * b.error;
    return rounded(a.value * b.value, a.error + b.error == 0 ? 0 : error, ulp);
}

static inline estimate divide(estimate a, estimate b, double ulp) {
    double quotient = a.value / b.value;
    double error = (a.error + fabs(quotient) * b.error) / fmax(fabs(b.value) - b.error, 0);
    return rounded(quotient, a.error + b.error == 0 ? 0 : error, ulp);
}

#endif
