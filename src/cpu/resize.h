/* A resize as the CPU runs it. */
#ifndef ANYTEX_CPU_RESIZE_H
#define ANYTEX_CPU_RESIZE_H

#include "core/backend.h"
#include "core/pieces.h"

atx_status atx_cpu_resize(atx_texture *texture, const atx_resize_job *r, const atx_options *options,
                          atx_outcome *outcome);

/* The widest box that the vector code takes, or 0 if its memory cannot hold one output's taps. */
int64_t atx_resize_width_avx2(const atx_resize_job *r);

/* Fills a box of the output. `scratch` is this thread's ATX_SCRATCH_BYTES. */
void atx_resize_box_avx2(const atx_resize_job *r, const atx_box *box, void *scratch);

#endif
