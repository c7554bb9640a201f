/* Plans the shared-memory tile of an affine job under a cubic filter. */
#include <math.h>

#include "cuda/gpu.h"

#define BANKS 32
#define DEEPEST_TILE 8
#define MOST_TEXELS_AN_OUTPUT 14 /* beyond this, gathering each output's own taps is quicker */

/* The most texels on axis `a` that a block's taps can span. */
static double span(const atx_job *job, int a, int depth) {
    const int steps[ATX_JOB_RANK] = {ATX_TILE_WIDTH - 1, ATX_TILE_HEIGHT - 1, depth - 1};
    double reach = 0;
    for (int b = 0; b < ATX_JOB_RANK; b++)
        reach += (fabs((double)job->anchor[a].coarse[b]) + 2) * 0x1p-32 * steps[b];
    return floor(reach) + 5;
}

/* The cells of the first warp's outputs, from a start in the middle of one. */
static void warp_cells(const atx_job *job, int (*cells)[ATX_VIEW_RANK]) {
    for (int lane = 0; lane < BANKS; lane++)
        for (int a = 0; a < ATX_VIEW_RANK; a++)
            cells[lane][a] = (int)((0x61c88647 * (int64_t)(a + 1) % 0x100000000 +
                                    job->anchor[a].coarse[0] * (lane % ATX_TILE_WIDTH) +
                                    job->anchor[a].coarse[1] * (lane / ATX_TILE_WIDTH)) >>
                                   32);
}

/* How badly that warp's loads collide: the sum, over the banks, of the squared count of lanes. */
static int collisions(int (*cells)[ATX_VIEW_RANK], int pitch, int slice) {
    int lanes[BANKS] = {0}, sum = 0;
    for (int lane = 0; lane < BANKS; lane++) {
        const unsigned at =
            (unsigned)(cells[lane][0] + cells[lane][1] * pitch + cells[lane][2] * slice);
        sum += 2 * lanes[at % BANKS]++ + 1;
    }
    return sum;
}

/* Pads rows and slices a little, so that a warp's taps fall in different banks. */
static bool lay_out(const atx_job *job, const int *size, atx_tile *tile) {
    int cells[BANKS][ATX_VIEW_RANK], fewest = BANKS * BANKS + 1;
    warp_cells(job, cells);
    for (int pitch = size[0]; pitch < size[0] + 8; pitch++)
        for (int slice = pitch * size[1]; slice < pitch * size[1] + BANKS; slice += 2) {
            const int bytes = slice * size[2] * (int)sizeof(float);
            const int found =
                bytes <= ATX_MOST_TILE_BYTES ? collisions(cells, pitch, slice) : fewest;
            if (found < fewest)
                *tile = (atx_tile){pitch, slice, tile->depth, bytes};
            fewest = found < fewest ? found : fewest;
        }
    return fewest <= BANKS * BANKS;
}

bool atx_plan_tile(const atx_job *job, atx_tile *tile) {
    const atx_form *form = &job->source.form;
    if (job->kind != ATX_JOB_AFFINE || form->rank != 3 || form->channels != 1 ||
        job->source.swizzle || job->probing.kind || form->storage == ATX_STORAGE_FILTER)
        return false;
    for (int a = 0; a < ATX_VIEW_RANK; a++) /* a tile follows the taps, and not the positions */
        if (job->source.axis[a].rules & ATX_RULE_WRAPS)
            return false;
    for (tile->depth = DEEPEST_TILE; tile->depth > 0; tile->depth /= 2) {
        int size[ATX_VIEW_RANK];
        double texels = 1;
        bool fits = true;
        for (int a = 0; a < ATX_VIEW_RANK; a++) {
            const double length = span(job, a, tile->depth);
            fits &= length <= ATX_LONGEST_TILE;
            size[a] = fits ? (int)length + (a < 2 && (int)length % 2) : 0;
            texels *= length;
        }
        const int depth = tile->depth < job->size[2] ? tile->depth : job->size[2];
        if (fits && texels <= MOST_TEXELS_AN_OUTPUT * ATX_BLOCK_THREADS * depth &&
            lay_out(job, size, tile))
            return true;
    }
    return false;
}
