/* Source text for OpenCL's compilers, which are given no files. */
#ifndef ANYTEX_OPENCL_SOURCE_H
#define ANYTEX_OPENCL_SOURCE_H

/* The source with each embedded file that it includes in that line's place, to be freed; NULL
 * if there was no memory. */
char *atx_source_expanded(const char *source);

#endif
