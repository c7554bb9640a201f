/* Failures. A function of the ray caster that returns false has put the cause in the outcome. */
#ifndef ANYTEX_RENDER_FAILURE_H
#define ANYTEX_RENDER_FAILURE_H

#include "render.h"

#include <stdio.h>

/* Records a message, and is false. */
#define RENDER_FAIL(outcome, ...)                                                                  \
    ((void)snprintf((outcome)->error, sizeof(outcome)->error, __VA_ARGS__), false)

/* Whether a library call worked. */
static inline bool render_check(atx_status status, const char *subject, render_outcome *outcome) {
    return status == ATX_OK || RENDER_FAIL(outcome, "%s: %s", subject, atx_last_error());
}

/* Whether an allocation worked. */
static inline bool render_has_memory(const void *memory, const char *subject,
                                     render_outcome *outcome) {
    return memory || RENDER_FAIL(outcome, "%s: not enough memory to prepare it", subject);
}

#endif
