/* Template: the arithmetic of maps, for the lanes that ATX_LANES names. */
#include "shared/job.h"

#define ATX_BITS 32
#include "shared/functions.h"

/* The fraction of an anchor, from its low word. The anchor's constant holds the rounding. */
ATX_FN atx_real ATX_R(anchor_fraction)(atx_int low) {
    return atx_sub(ATX_R(from_bits)(ATX_I(shift_right)(low, 9) | 0x3f800000), atx_splat(1));
}

/* What is split in place of that fraction when the anchor has an offset. */
ATX_FN atx_real ATX_R(anchor_offset)(const atx_anchor *anchor, atx_real fraction, atx_real offset) {
    return atx_fma(offset, atx_splat(anchor->scale), fraction);
}
#undef ATX_BITS

#define ATX_BITS 64
#include "shared/functions.h"

/* row . (p, 1). A zero coefficient keeps an infinity on its axis out of the others. */
ATX_FN atx_real ATX_R(step_row)(const atx_f64 *row, const atx_real *p, int rank) {
    atx_real sum = atx_splat(row[3]);
    ATX_UNROLL
    for (int a = 0; a < rank; a++)
        if (row[a] != 0)
            sum = atx_fma(atx_splat(row[a]), p[a], sum);
    return sum;
}

ATX_FN atx_real ATX_R(stepwise_row)(const atx_f64 *row, const atx_real *p, int rank) {
    atx_real sum = atx_splat(row[3]);
    ATX_UNROLL
    for (int a = rank - 1; a >= 0; a--)
        sum = atx_add(sum, atx_mul(atx_splat(row[a]), p[a]));
    return sum;
}

/* What the step's field, formula or callback is given on one axis. */
ATX_FN atx_real ATX_R(step_input)(const atx_step *step, int a, atx_real p) {
    return atx_fma(p, atx_splat(step->input_scale[a]), atx_splat(step->input_shift[a]));
}

/* Moves p through the step. v is what its field, formula or callback gave, if it has one. */
ATX_FN void ATX_R(step_apply)(const atx_step *step, int rank, atx_real *p, const atx_real *v) {
    atx_real moved[ATX_VIEW_RANK];
    ATX_UNROLL
    for (int a = 0; a < rank; a++) {
        moved[a] = step->stepwise ? ATX_R(stepwise_row)(step->matrix[a], p, rank)
                                  : ATX_R(step_row)(step->matrix[a], p, rank);
        if (step->kind == ATX_STEP_PERSPECTIVE)
            moved[a] = atx_div(moved[a], ATX_R(step_row)(step->weight, p, rank));
        else if (step->kind != ATX_STEP_AFFINE)
            moved[a] = atx_fma(v[a], atx_splat(step->weight[a]), moved[a]);
    }
    ATX_UNROLL
    for (int a = 0; a < rank; a++)
        p[a] = moved[a];
}

/* A chain's result that misses a texel's centre or edge only by rounding is put on it. This keeps
 * an identity a copy when it passes through normalized coordinates. */
ATX_FN atx_real ATX_R(snap)(atx_real p, atx_f32 slack) {
    const atx_real mark = atx_mul(atx_rint(atx_add(p, p)), atx_splat(0.5));
    const atx_real rounding = atx_fma(atx_abs(p), atx_splat(0x1p-51), atx_splat(slack));
    return atx_select(
        atx_le(atx_abs(atx_sub(p, mark)), atx_at_most(rounding, atx_splat(ATX_LONGEST_SNAP))), mark,
        p);
}

/* A map's derivatives along one axis of the output, from the positions before and after `centre`.
 * The shorter step counts, so that a seam blurs neither side. At an end of the output, whose size
 * there is `whole`, the step that leads inwards does. */
ATX_FN void ATX_R(map_slopes)(int rank, const atx_real *centre, const atx_real *before,
                              const atx_real *after, atx_int index, atx_i32 whole,
                              atx_real32 *slopes) {
    atx_real back[ATX_VIEW_RANK], forth[ATX_VIEW_RANK], behind = atx_splat(0), ahead = behind;
    ATX_UNROLL
    for (int a = 0; a < rank; a++) {
        back[a] = atx_sub(centre[a], before[a]);
        forth[a] = atx_sub(after[a], centre[a]);
        behind = atx_fma(back[a], back[a], behind);
        ahead = atx_fma(forth[a], forth[a], ahead);
    }
    const atx_int forwards =
        (index == 0) | ((index < whole - 1) & (atx_le(ahead, behind) | atx_is_nan(behind)));
    ATX_UNROLL
    for (int a = 0; a < rank; a++)
        slopes[a] = ATX_R(to_f32)(atx_select(forwards, forth[a], back[a]));
}

/* The coordinates in which a job reads a level. A map's positions stay indices, so that the first
 * level gets them as they are. */
ATX_FN atx_coords ATX_R(probe_coords)(const atx_job *job, const atx_view *level) {
    return job->probing.kind == ATX_PROBE_MAP ? ATX_INDEX : level->coords;
}

/* A probe's position in those, on axis a. It has the precision of any points. */
ATX_FN atx_real ATX_R(probe_position)(const atx_job *job, const atx_view *level, int a,
                                      atx_real centre, atx_real32 offset) {
    if (job->kind == ATX_JOB_POINTS && job->vectors.type == ATX_F32)
        return ATX_R(from_f32)(ATX_R32(add)(ATX_R(to_f32)(centre), offset));
    const atx_real at = atx_add(centre, ATX_R(from_f32)(offset));
    if (job->probing.kind != ATX_PROBE_MAP)
        return at;
    const atx_f64 ratio = atx_f64_div(level->axis[a].size, job->source.axis[a].size);
    return atx_fma(at, atx_splat(ratio), atx_splat(atx_f64_fma(ratio, 0.5, -0.5)));
}
#undef ATX_BITS
