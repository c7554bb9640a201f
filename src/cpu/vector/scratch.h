/* The stages at both widths, and the memory that one thread runs them in. */
#ifndef ANYTEX_CPU_VECTOR_SCRATCH_H
#define ANYTEX_CPU_VECTOR_SCRATCH_H

#include "core/array.h"
#include "core/pool.h"
#include "cpu/vector/block.h"
#include "cpu/vector/fetch.h"

#define ATX_BITS 32
#include "cpu/vector/sums.h"

#include "cpu/vector/cells.h"
#include "cpu/vector/formula.h"
#include "cpu/vector/sort.h"

#include "cpu/vector/edges.h"
#include "cpu/vector/read.h"
#include "cpu/vector/split.h"
#include "cpu/vector/write.h"

#include "cpu/vector/lookup.h"
#undef ATX_BITS

#define ATX_BITS 64
#include "cpu/vector/sums.h"

#include "cpu/vector/cells.h"
#include "cpu/vector/formula.h"
#include "cpu/vector/sort.h"

#include "cpu/vector/edges.h"
#include "cpu/vector/read.h"
#include "cpu/vector/split.h"
#include "cpu/vector/write.h"

#include "cpu/vector/lookup.h"
#undef ATX_BITS

#include "cpu/vector/anchors.h"

typedef struct {
    column_terms columns;
    atx_vf32_work narrow;
    footprint footprint;
    atx_vi32 texels[VECTORS]; /* for direct.h */
    char packed[sizeof(atx_quad) * ATX_BLOCK + sizeof(atx_vi32)];
    atx_vf64_work wide;
    union {
        struct {
            atx_vf32_plane at[ATX_JOB_RANK], stack[ATX_MAX_STACK];
        } f32;
        struct {
            atx_vf64_plane position[ATX_VIEW_RANK], at[ATX_VIEW_RANK], stack[ATX_MAX_STACK];
        } f64;
    };
} workspace;
_Static_assert(sizeof(workspace) <= ATX_SCRATCH_BYTES, "a thread's scratch holds a workspace");

#endif
