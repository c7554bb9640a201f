/* What the precision texture-unit takes, and its settings in a view. */
#ifndef ANYTEX_OBJECTS_TEXTURE_UNIT_H
#define ANYTEX_OBJECTS_TEXTURE_UNIT_H

#include "anytex/anytex.h"
#include "anytex/detail/sample/view.h"

/* Refuses what the unit cannot do. `texels` are one layer's. */
atx_status atx_unit_check(const atx_array *texels, int levels, const atx_sampler *sampler);

/* Refuses a call, which messages name `what`, on a source of that precision. */
atx_status atx_unit_refuse(const atx_source *source, const char *what);

/* The value that the unit holds for a border. */
double atx_unit_held_border(double border, atx_type type);

#endif
