/* What atx_sample and atx_warp have in common. */
#ifndef ANYTEX_CORE_BATCH_H
#define ANYTEX_CORE_BATCH_H

#include "core/backend.h"

typedef struct atx_batch {
    atx_texture *texture;
    atx_options options;
    atx_part source;
    atx_array output;
} atx_batch;

/* Checks the texture, the options, and the output, which messages call `name`. */
atx_status atx_batch_start(atx_batch *batch, atx_texture *texture, const char *name,
                           const atx_array *output, atx_array_role role,
                           const atx_options *options);

/* A job over the first three axes of `output`, with no source or positions yet. */
atx_job atx_batch_job(const atx_batch *batch, const atx_array *output);

atx_grid atx_grid_of(const atx_array *array);

atx_status atx_batch_run(const atx_batch *batch, const atx_job *job, const atx_chain *chain);

#endif
