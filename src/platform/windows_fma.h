/* MinGW's fma and fmaf round more than once, which would change the library's bits. On x86-64,
 * windows_fma.c takes their place. */
#ifndef ANYTEX_PLATFORM_WINDOWS_FMA_H
#define ANYTEX_PLATFORM_WINDOWS_FMA_H

/* What they do on a processor without the instruction: a * b + c, rounded once, to the nearest. */
float atx_software_fmaf(float a, float b, float c);
double atx_software_fma(double a, double b, double c);

#endif
