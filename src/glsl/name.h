/* Which names a GLSL function may have. */
#ifndef ANYTEX_GLSL_NAME_H
#define ANYTEX_GLSL_NAME_H

#include "anytex/anytex.h"

/* Refuses one that would not compile in every version, alone or before an underscore and a word. */
atx_status atx_glsl_check_name(const char *name);

#endif
