/* Evaluates a formula while descending through its text. */
#include "oracle/formula.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* MinGW's own are the x87's instructions, which lose digits at large angles. */
#ifdef __MINGW32__
#include <quadmath.h>
static double sine(double angle) { return (double)sinq(angle); }
static double cosine(double angle) { return (double)cosq(angle); }
static double tangent(double angle) { return (double)tanq(angle); }
#define sin sine
#define cos cosine
#define tan tangent
#endif

/* "Within a few units in the last place." */
#define FEW 4

typedef struct parser {
    const char *at;
    const estimate *variables;
    double ulp;
} parser;

static const struct function {
    const char *name;
    double (*one)(double);
    double (*two)(double, double);
    double ulps;
} functions[] = {
    {"sin", sin, NULL, FEW},     {"cos", cos, NULL, FEW}, {"tan", tan, NULL, FEW},
    {"exp", exp, NULL, FEW},     {"log", log, NULL, FEW}, {"sqrt", sqrt, NULL, FEW},
    {"atan2", NULL, atan2, FEW}, {"abs", fabs, NULL, 0},  {"floor", floor, NULL, 0},
    {"min", NULL, fmin, 0},      {"max", NULL, fmax, 0},
};

static double call(const struct function *f, double a, double b) {
    return f->one ? f->one(a) : f->two(a, b);
}

/* The arguments' errors count as much as they move the function at the corners of their box. */
static estimate apply(const struct function *f, estimate a, estimate b, double ulp) {
    double value = call(f, a.value, b.value), error = 0;
    for (int corner = 0; corner < 4 && a.error + b.error != 0; corner++) {
        double moved = fabs(value - call(f, a.value + (corner & 1 ? a.error : -a.error),
                                         b.value + (corner & 2 ? b.error : -b.error)));
        error = isnan(moved) ? INFINITY : fmax(error, moved);
    }
    return (estimate){value, error + (isfinite(value) ? f->ulps * ulp * fabs(value) : 0)};
}

static bool take(parser *p, char wanted) {
    while (isspace((unsigned char)*p->at))
        p->at++;
    bool found = *p->at == wanted;
    p->at += found;
    return found;
}

static estimate sum(parser *p);

static estimate named(parser *p) {
    const char *name = p->at;
    while (isalnum((unsigned char)*p->at))
        p->at++;
    size_t length = p->at - name;
    const char *variable = strchr(FORMULA_VARIABLES, *name);
    if (length == 1 && variable)
        return p->variables[strlen(FORMULA_VARIABLES) - strlen(variable)];
    for (size_t i = 0; i < sizeof functions / sizeof functions[0]; i++) {
        if (strlen(functions[i].name) != length || strncmp(functions[i].name, name, length) != 0)
            continue;
        take(p, '(');
        estimate a = sum(p), b = take(p, ',') ? sum(p) : exactly(0);
        take(p, ')');
        return apply(&functions[i], a, b, p->ulp);
    }
    if (strncmp(name, "pi", 2) != 0)
        abort();
    return rounded(acos(-1), 0, p->ulp);
}

static estimate operand(parser *p) {
    if (take(p, '(')) {
        estimate inner = sum(p);
        take(p, ')');
        return inner;
    }
    if (isalpha((unsigned char)*p->at))
        return named(p);
    char *end;
    double number = strtod(p->at, &end);
    p->at = end;
    return rounded(number, 0, p->ulp);
}

static estimate signed_power(parser *p) {
    if (take(p, '-'))
        return negate(signed_power(p));
    if (take(p, '+'))
        return signed_power(p);
    estimate base = operand(p);
    if (!take(p, '^'))
        return base;
    estimate exponent = signed_power(p);
    double growth = base.value == 0 ? 0 : fabs(exponent.value * log(fabs(base.value)));
    struct function power = {"^", NULL, pow, FEW * (1 + growth)};
    return apply(&power, base, exponent, p->ulp);
}

static estimate product(parser *p) {
    estimate left = signed_power(p);
    for (;;) {
        if (take(p, '*'))
            left = multiply(left, signed_power(p), p->ulp);
        else if (take(p, '/'))
            left = divide(left, signed_power(p), p->ulp);
        else
            return left;
    }
}

/* Linear terms are split off, so a sum may be added in any order: each term pays for an ulp. */
static estimate sum(parser *p) {
    estimate left = product(p);
    for (;;) {
        bool plus = take(p, '+');
        if (!plus && !take(p, '-'))
            return left;
        estimate right = plus ? product(p) : negate(product(p));
        left = add(rounded(left.value, left.error, p->ulp),
                   rounded(right.value, right.error, p->ulp), p->ulp);
    }
}

void oracle_formula(const char *text, const estimate *variables, double ulp, int count,
                    estimate *results) {
    parser p = {text, variables, ulp};
    for (int i = 0; i < count; i++) {
        results[i] = sum(&p);
        take(&p, ',');
    }
}
