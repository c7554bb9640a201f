/* Samplers, and the views through which batch calls read a texture. */
#ifndef ANYTEX_CORE_TEXTURE_H
#define ANYTEX_CORE_TEXTURE_H

#include "core/backend.h"

/* Reads and checks a sampler, and fills in its kind of coordinates. */
atx_status atx_sampler_read(const atx_sampler *given, int rank, atx_sampler *sampler);

double atx_sampler_border(const atx_sampler *sampler, int64_t channel, int64_t channels);

/* A view of such texels under that sampler, with no storage or borders yet. */
atx_view atx_view_of(const atx_array *texels, const atx_sampler *sampler);
void atx_view_set_borders(atx_view *view, const double *borders);

/* The whole texture, read as values. */
atx_view atx_texture_values(const atx_texture *texture);

/* Sets the job's source to the texture, read with `filter` as that part of a larger source. The
 * job's output must be set, and may be given another type of the same size. */
void atx_job_set_source(atx_job *job, const atx_texture *texture, atx_filter filter,
                        const atx_part *part);

#endif
