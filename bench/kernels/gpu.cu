/* The walks on a GPU, and the raw kernels that read through the texture unit or constant memory. */
#include "../peers/raw_reads.cuh"
#include "walks.h"

__constant__ float constant_table[256];

WALK(rays, filter, filter_volume(w->texture, make_float3(p.x, p.y, p.z)))
WALK(rays, gather, gather_volume<false>(w->texture, w->side, make_float3(p.x, p.y, p.z)))
WALK(table, constant, constant_table[i])
