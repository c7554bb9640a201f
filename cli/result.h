/* Fills a command's result from its source, by way of f32 where alpha or sRGB calls for it. */
#ifndef ANYTEX_CLI_RESULT_H
#define ANYTEX_CLI_RESULT_H

#include "source.h"

/* A command's library call, on an open source. */
typedef bool (*result_call)(const source *input, void *context, const atx_array *values);

/* Opens the source and makes the call, into an allocated `result`. If `by_alpha`, a PNG's colour is
 * weighted by its alpha, unless --no-premultiply is given. */
bool result_compute(const arguments *args, source *input, bool by_alpha, result_call call,
                    void *context, grid *result);

#endif
