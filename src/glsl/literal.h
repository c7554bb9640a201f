/* Floats as GLSL spells them. */
#ifndef ANYTEX_GLSL_LITERAL_H
#define ANYTEX_GLSL_LITERAL_H

typedef struct atx_glsl_number {
    char text[32];
} atx_glsl_number;

/* The shortest literal with these very bits, in any locale; or a call, if it is not finite. */
atx_glsl_number atx_glsl_literal(float value);

#endif
