/* Shortens GLSL without changing its tokens. */
#ifndef ANYTEX_GLSL_COMPACT_H
#define ANYTEX_GLSL_COMPACT_H

/* Leaves out the comments after the first declaration, the empty lines and the spaces that part no
 * tokens, in place. Comments must have lines of their own. */
void atx_glsl_compact(char *source);

#endif
