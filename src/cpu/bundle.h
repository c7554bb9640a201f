/* A pass of the prefilter as the CPU runs it. A bundle of lines is copied side by side into a
 * window, a chunk at a time, so that each is one lane whatever its type and strides. */
#ifndef ANYTEX_CPU_BUNDLE_H
#define ANYTEX_CPU_BUNDLE_H

#include "cpu/pool.h"
#include "shared/prefilter.h"

#define ATX_CHUNK (4 * ATX_SEGMENT)
/* Lines that lie side by side in memory go in wide bundles, to make long runs of it. The others go
 * in narrow ones, whose window stays in the first cache. */
#define ATX_NARROW_BUNDLE 16
#define ATX_WIDE_BUNDLE 64

/* Each line is cut into strands, which are numbered with the lines fastest. A pass in place has one
 * strand to a line, as the next strand's texels would otherwise change under it. */
typedef struct atx_strands {
    atx_pass pass;
    int64_t count;
    int span;  /* texels in each: a whole number of segments */
    int lanes; /* strands in a bundle */
} atx_strands;

typedef struct atx_bundle {
    int count;
    atx_pair line[ATX_WIDE_BUNDLE];
    int first[ATX_WIDE_BUNDLE];
    double border[ATX_WIDE_BUNDLE];
} atx_bundle;

/* Each is the atx_pool_work of one bundle of an atx_strands. */
void atx_filter_bundle_scalar(void *strands, int64_t number, void *scratch);
void atx_filter_bundle_avx2(void *strands, int64_t number, void *scratch);

ATX_FN void atx_find_bundle(const atx_strands *strands, int64_t number, atx_bundle *bundle) {
    const atx_pass *pass = &strands->pass;
    const int64_t first = number * strands->lanes, left = strands->count - first;
    bundle->count = left < strands->lanes ? (int)left : strands->lanes;
    for (int lane = 0; lane < bundle->count; lane++) {
        const int64_t line = (first + lane) % pass->lines.count;
        bundle->line[lane] = atx_pair_at(&pass->lines, line);
        bundle->first[lane] = (int)((first + lane) / pass->lines.count) * strands->span;
        bundle->border[lane] = atx_pass_border(pass, line);
    }
}

/* How many lanes from this one on are adjacent in memory at that side, or 1 if they are few. */
ATX_FN int atx_bundle_run(const atx_bundle *bundle, int lane, int side, int bytes) {
    int end = lane + 1;
    while (end < bundle->count && bundle->first[end] == bundle->first[lane] &&
           bundle->line[end].at[side] == bundle->line[end - 1].at[side] + bytes)
        end++;
    return end - lane < 8 ? 1 : end - lane;
}

#endif
