#include "glsl/literal.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "anytex/detail/port/scalar.h"

#define LONGEST_WHOLE 1e7F

atx_glsl_number atx_glsl_literal(float value) {
    atx_glsl_number local, number = {""};
    if (!isfinite(value)) {
        (void)snprintf(number.text, sizeof number.text, "uintBitsToFloat(0x%08xu)",
                       (unsigned)atx_f32_bits(value));
        return number;
    }
    const int is_whole = value == floorf(value) && fabsf(value) < LONGEST_WHOLE;
    for (int digits = 1; digits <= FLT_DECIMAL_DIG; digits++) {
        (void)snprintf(local.text, sizeof local.text, is_whole ? "%.*f" : "%.*g", digits, value);
        /* Some compilers read a literal as a double first. */
        if (strtof(local.text, NULL) == value && (float)strtod(local.text, NULL) == value)
            break;
    }
    size_t length = 0;
    for (const char *at = local.text; *at; at++) {
        if (strchr("0123456789+-e", *at))
            number.text[length++] = *at;
        else if (!strchr(number.text, '.')) /* the locale's point may have several bytes */
            number.text[length++] = '.';
    }
    if (!strpbrk(number.text, ".e"))
        memcpy(number.text + length, ".0", sizeof ".0");
    return number;
}
