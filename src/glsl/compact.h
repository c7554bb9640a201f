/* Shortens the template's GLSL without changing what it does. */
#ifndef ANYTEX_GLSL_COMPACT_H
#define ANYTEX_GLSL_COMPACT_H

/* In place, leaves out empty lines, spare spaces and all comments but the opening ones, and numbers
 * the private functions of `name`. Comments must have lines of their own. */
void atx_glsl_compact(char *source, const char *name);

#endif
