/* A packet of rays, and what it reads from a source. Define TILE first: a packet holds one ray for
 * each pixel of a square of that side, which is CPU_TILE on a CPU and 1 on a GPU.
 *
 * Two rules make the picture the same on both. A ray's result never depends on its neighbours, and
 * the arithmetic is + - * / and the square root, each rounded once, with contraction off. */
#ifndef ANYTEX_RENDER_PACKET_H
#define ANYTEX_RENDER_PACKET_H

#include "scene.h"

enum { RAYS = TILE * TILE };

/* The body of such a loop has no branch that a compiler cannot turn into a selection. */
#define EACH_RAY(i) for (int i = 0; i < RAYS; i++) /* NOLINT(bugprone-macro-parentheses) */

typedef struct packet {
    float x[RAYS], y[RAYS];
    float phase[RAYS]; /* a ray's samples lie at z = (k + phase) * step, for whole k */
} packet;

/* A stretch of each ray, in z. It is empty if `from` is the greater. */
typedef struct stretch {
    float from[RAYS], to[RAYS];
} stretch;

/* A place on each ray, in a source's normalized coordinates. */
typedef struct places {
    float axis[3][RAYS];
} places;

/* The planes of red, green, blue and alpha, as atx_sampleNv_many fills them. */
typedef struct paint {
    float plane[4 * RAYS];
} paint;
enum { ALPHA = 3 * RAYS };

/* Unlike fminf and fmaxf, these are one vector instruction. Each gives `b` if `a` is NaN. */
ATX_INLINE float lesser(float a, float b) { return a < b ? a : b; }
ATX_INLINE float greater(float a, float b) { return a > b ? a : b; }
ATX_INLINE float saturate(float a) { return lesser(greater(a, 0), 1); }

/* ---- Geometry ---- */

/* One normalized coordinate of a ray at z = 0. */
ATX_INLINE float ray_origin(const float *row, const packet *rays, int i) {
    return row[0] * rays->x[i] + row[1] * rays->y[i] + row[3];
}

/* Where each ray is inside a source's box. An empty stretch runs from `depth` to 0. */
ATX_INLINE void clip_to_box(const scene_source *source, const packet *rays, float depth,
                            stretch *inside) {
    EACH_RAY(i) {
        inside->from[i] = 0;
        inside->to[i] = depth;
    }
    for (int a = 0; a < 3; a++) {
        const float *row = source->placement[a];
        /* A ray that is parallel to two faces meets them very far away. */
        const float run = row[2] == 0 ? 1e30F : 1 / row[2];
        EACH_RAY(i) {
            const float origin = ray_origin(row, rays, i);
            const float at_0 = -origin * run, at_1 = (1 - origin) * run;
            inside->from[i] = greater(lesser(at_0, at_1), inside->from[i]);
            inside->to[i] = lesser(greater(at_0, at_1), inside->to[i]);
        }
    }
    EACH_RAY(i) {
        const int misses = inside->from[i] > inside->to[i];
        inside->from[i] = misses ? depth : inside->from[i];
        inside->to[i] = misses ? 0 : inside->to[i];
    }
}

/* A ray that is not live rests at the centre, where a read needs no edge rule. */
ATX_INLINE void locate(const scene_source *source, const packet *rays, const float *z,
                       const int *live, places *at) {
    for (int a = 0; a < 3; a++) {
        const float *row = source->placement[a];
        EACH_RAY(i) {
            const float place = ray_origin(row, rays, i) + row[2] * z[i];
            at->axis[a][i] = live[i] ? place : 0.5F;
        }
    }
}

/* ---- Reading ---- */

/* The values in units of the window, or 0 where a ray is not live. Says if any is above 0. */
ATX_INLINE int read_strength(const scene_source *source, const places *at, const int *live,
                             float *strength) {
    atx_sample3_many(&source->values, RAYS, at->axis[0], at->axis[1], at->axis[2], strength);
    int any = 0;
    EACH_RAY(i) {
        const float scaled = (strength[i] - source->low) * source->scale;
        strength[i] = live[i] ? scaled : 0;
        any |= strength[i] > 0;
    }
    return any;
}

ATX_INLINE void tint_by_texels(const scene_source *source, const places *at, paint *colour) {
    paint own;
    atx_sample3v_many(&source->colours, RAYS, at->axis[0], at->axis[1], at->axis[2], own.plane);
    float most[RAYS];
    EACH_RAY(i) {
        most[i] = source->colour_floor;
    }
    for (int c = 0; c < 3; c++)
        EACH_RAY(i) {
            most[i] = greater(own.plane[c * RAYS + i], most[i]);
        }
    for (int c = 0; c < 3; c++)
        EACH_RAY(i) {
            colour->plane[c * RAYS + i] *= saturate(own.plane[c * RAYS + i] / most[i]);
        }
}

/* The transfer function at each strength, tinted by the source's own colours if it has any. */
ATX_INLINE void read_paint(const scene_source *source, const places *at, const float *strength,
                           paint *colour) {
    float index[RAYS];
    EACH_RAY(i) {
        index[i] = saturate(strength[i]) * (TRANSFER_SIZE - 1);
    }
    atx_sample1v_many(&source->transfer, RAYS, index, colour->plane);
    if (source->coloured)
        tint_by_texels(source, at, colour);
}

/* ---- Shading ---- */

/* The gradient of the strength in eye space, per texel. */
ATX_INLINE void read_gradient(const scene_source *source, const places *at, float (*eye)[RAYS]) {
    float slopes[3 * RAYS];
    atx_difference3_many(&source->values, RAYS, at->axis[0], at->axis[1], at->axis[2], slopes);
    for (int e = 0; e < 3; e++) {
        const float x = source->placement[0][e] * source->texel,
                    y = source->placement[1][e] * source->texel,
                    z = source->placement[2][e] * source->texel;
        EACH_RAY(i) {
            const float sum = x * slopes[i] + y * slopes[RAYS + i] + z * slopes[2 * RAYS + i];
            eye[e][i] = sum * source->scale;
        }
    }
}

/* Lights the paint from the viewer's upper left, by Blinn and Phong's model, on whichever side
 * faces the viewer. Where there is no slope to trust, the light is even. */
ATX_INLINE void shade(const scene_source *source, const places *at, paint *colour) {
    const float ambient = 0.2F, diffuse = 0.8F, specular = 0.2F, even = 0.7F;
    const float light[3] = {0.36F, 0.48F, 0.8F};             /* the way that it travels */
    const float halfway[3] = {0.18974F, 0.25298F, 0.94868F}; /* between that and the rays */
    float gradient[3][RAYS];
    read_gradient(source, at, gradient);
    EACH_RAY(i) {
        const float x = gradient[0][i], y = gradient[1][i], z = gradient[2][i];
        const float slope = greater(sqrtf(x * x + y * y + z * z), 1e-12F);
        const float unit = (z < 0 ? -1.0F : 1.0F) / slope, trust = slope / (slope + source->flat);
        const float facing = saturate((x * light[0] + y * light[1] + z * light[2]) * unit);
        float glint = saturate((x * halfway[0] + y * halfway[1] + z * halfway[2]) * unit);
        for (int squaring = 0; squaring < 5; squaring++)
            glint *= glint;
        const float lit = even + trust * (ambient + diffuse * facing - even);
        for (int c = 0; c < 3; c++)
            colour->plane[c * RAYS + i] =
                colour->plane[c * RAYS + i] * lit + trust * specular * glint;
    }
}

#endif
