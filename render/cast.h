/* The kernel: the three modes, and the pixels that they make. packet.h gives its rules. */
#ifndef ANYTEX_RENDER_CAST_H
#define ANYTEX_RENDER_CAST_H

#include "packet.h"

/* ---- Marching ---- */

typedef struct march {
    int next[RAYS]; /* the number of the next sample */
    float z[RAYS];  /* of the latest sample */
    int live[RAYS]; /* clear it to end a ray early */
} march;

/* The first sample lies before the stretch, or at most a step into it. */
ATX_INLINE void march_start(const scene *world, const stretch *part, march *walk) {
    EACH_RAY(i) {
        walk->next[i] = (int)(part->from[i] / world->step);
        walk->live[i] = part->from[i] <= part->to[i];
    }
}

/* Moves each ray to its next sample. Returns whether any is still live. */
ATX_INLINE int march_on(const scene *world, const packet *rays, const stretch *part, march *walk) {
    int any = 0;
    EACH_RAY(i) {
        walk->z[i] = ((float)walk->next[i]++ + rays->phase[i]) * world->step;
        walk->live[i] &= walk->z[i] <= part->to[i];
        any |= walk->live[i];
    }
    return any;
}

/* ---- Composite: every source emits and absorbs, front to back ---- */

ATX_INLINE void clip_to_scene(const scene *world, const packet *rays, stretch *all) {
    clip_to_box(&world->source[0], rays, world->depth, all);
    for (int s = 1; s < world->count; s++) {
        stretch one;
        clip_to_box(&world->source[s], rays, world->depth, &one);
        EACH_RAY(i) {
            all->from[i] = lesser(all->from[i], one.from[i]);
            all->to[i] = greater(all->to[i], one.to[i]);
        }
    }
}

/* What lies behind this much opacity adds under half a level. */
#define OPAQUE (1 - 1.0F / 512)

/* Puts one sample of a source behind what the rays have gathered. `own` is the opacity that the
 * source alone has built up, and `cover` times that is what it hides. A strength of 0 is clear,
 * so each early return skips only sums of zero. */
ATX_INLINE void gather(const scene_source *source, const packet *rays, const march *walk,
                       float *own, paint *sum) {
    int live[RAYS], any = 0;
    EACH_RAY(i) {
        live[i] = walk->live[i] & (own[i] < OPAQUE);
        any |= live[i];
    }
    if (!any)
        return;
    places at;
    float strength[RAYS];
    locate(source, rays, walk->z, live, &at);
    if (!read_strength(source, &at, live, strength))
        return;
    paint colour;
    read_paint(source, &at, strength, &colour);
    any = 0;
    EACH_RAY(i) {
        any |= colour.plane[ALPHA + i] > 0;
    }
    if (!any)
        return;
    shade(source, &at, &colour);
    EACH_RAY(i) {
        const float gain = colour.plane[ALPHA + i] * (1 - own[i]);
        const float alpha = source->cover * gain / greater(1 - source->cover * own[i], 1 - OPAQUE);
        const float weight = alpha * (1 - sum->plane[ALPHA + i]);
        for (int c = 0; c < 3; c++)
            sum->plane[c * RAYS + i] += weight * colour.plane[c * RAYS + i];
        sum->plane[ALPHA + i] += weight;
        own[i] += gain;
    }
}

/* Swaps a row with the first. The search keeps each index a constant, as a GPU would move an array
 * with any other index from registers to local memory. */
ATX_INLINE void swap_with_first(float (*rows)[RAYS], int row) {
    for (int r = 1; r < RENDER_MAX_SOURCES; r++) {
        if (RAYS > 1 && r != row)
            continue;
        EACH_RAY(i) {
            const float first = rows[0][i], other = rows[r][i];
            rows[0][i] = r == row ? other : first;
            rows[r][i] = r == row ? first : other;
        }
    }
}

ATX_INLINE void cast_composite(const scene *world, const packet *rays, paint *sum) {
    stretch part;
    march walk;
    float own[RENDER_MAX_SOURCES][RAYS] = {{0}};
    clip_to_scene(world, rays, &part);
    march_start(world, &part, &walk);
    while (march_on(world, rays, &part, &walk)) {
        for (int s = 0; s < world->count; s++) {
            swap_with_first(own, s);
            gather(&world->source[s], rays, &walk, own[0], sum);
            swap_with_first(own, s);
        }
        EACH_RAY(i) {
            walk.live[i] &= sum->plane[ALPHA + i] < OPAQUE;
        }
    }
}

/* ---- Maximum intensity and surfaces: each source makes one layer ---- */

/* The greatest strength along each ray, or 0, and where it is. A ray ends at the first sample that
 * is stronger than `enough`. Returns whether any peak is above 0. */
ATX_INLINE int find_peak(const scene *world, const scene_source *source, const packet *rays,
                         const stretch *part, float enough, float *peak, float *peak_z) {
    march walk;
    int any = 0;
    march_start(world, part, &walk);
    EACH_RAY(i) {
        peak[i] = peak_z[i] = 0;
    }
    while (march_on(world, rays, part, &walk)) {
        places at;
        float strength[RAYS];
        locate(source, rays, walk.z, walk.live, &at);
        any |= read_strength(source, &at, walk.live, strength);
        EACH_RAY(i) {
            const float z = walk.z[i], old_z = peak_z[i];
            peak_z[i] = strength[i] > peak[i] ? z : old_z;
            peak[i] = greater(strength[i], peak[i]);
            walk.live[i] &= peak[i] <= enough;
        }
    }
    return any;
}

/* Lays paint over the layers before it. */
ATX_INLINE void overlay(const scene_source *source, const paint *colour, const int *found,
                        paint *sum) {
    EACH_RAY(i) {
        const float alpha = colour->plane[ALPHA + i] * source->cover, weight = found[i] ? alpha : 0;
        for (int c = 0; c < 3; c++)
            sum->plane[c * RAYS + i] +=
                weight * (colour->plane[c * RAYS + i] - sum->plane[c * RAYS + i]);
    }
}

ATX_INLINE void cast_mip(const scene *world, const packet *rays, paint *sum) {
    for (int s = world->count - 1; s >= 0; s--) {
        const scene_source *source = &world->source[s];
        stretch part;
        float peak[RAYS], z[RAYS];
        clip_to_box(source, rays, world->depth, &part);
        if (!find_peak(world, source, rays, &part, 1, peak, z))
            continue;
        int found[RAYS];
        places at;
        paint colour;
        EACH_RAY(i) {
            found[i] = peak[i] > 0;
        }
        locate(source, rays, z, found, &at);
        read_paint(source, &at, peak, &colour);
        overlay(source, &colour, found, sum);
    }
}

/* Moves each z, which is inside the surface while a step before it is not, up to the surface. */
ATX_INLINE void bisect(const scene *world, const scene_source *source, const packet *rays,
                       const int *found, float *z) {
    float reach = world->step;
    for (int round = 0; round < 6; round++) {
        places at;
        float nearer[RAYS], strength[RAYS];
        reach /= 2;
        EACH_RAY(i) {
            nearer[i] = z[i] - reach;
        }
        locate(source, rays, nearer, found, &at);
        read_strength(source, &at, found, strength);
        EACH_RAY(i) {
            z[i] -= strength[i] > 0 ? reach : 0;
        }
    }
}

/* The solid surface, and over it the first surface of each other source that lies before it. */
ATX_INLINE void cast_iso(const scene *world, const packet *rays, paint *sum) {
    float solid_z[RAYS];
    EACH_RAY(i) {
        solid_z[i] = world->depth;
    }
    for (int s = 0; s < world->count; s++) {
        const scene_source *source = &world->source[s];
        stretch part;
        float strength[RAYS], z[RAYS];
        clip_to_box(source, rays, world->depth, &part);
        EACH_RAY(i) {
            part.to[i] = lesser(part.to[i], solid_z[i]);
        }
        if (!find_peak(world, source, rays, &part, 0, strength, z))
            continue;
        int found[RAYS];
        EACH_RAY(i) {
            found[i] = strength[i] > 0;
        }
        if (s == 0)
            EACH_RAY(i) {
                solid_z[i] = lesser(found[i] ? z[i] : INFINITY, solid_z[i]);
            }
        places at;
        paint colour;
        bisect(world, source, rays, found, z);
        locate(source, rays, z, found, &at);
        read_paint(source, &at, strength, &colour);
        shade(source, &at, &colour);
        overlay(source, &colour, found, sum);
    }
}

/* ---- Pixels ---- */

enum { RAYS_PER_PIXEL = 4 };

/* Ray `n` of each pixel of a tile. A pixel's rays lie on a rotated grid, and share the step evenly
 * between them. Their phase shifts from pixel to pixel, by the R2 sequence, which turns the bands
 * of an even march into a grain too fine to see. */
ATX_INLINE void aim(int left, int top, int n, packet *rays) {
    const float across = ((float)n + 0.5F) / RAYS_PER_PIXEL;
    const float down = ((float)(0x2031 >> 4 * n & 3) + 0.5F) / RAYS_PER_PIXEL;
    EACH_RAY(i) {
        const int x = left + i % TILE, y = top + i / TILE;
        const int shift = (49472 * x + 37345 * y) & 0xffff;
        rays->x[i] = (float)x + across;
        rays->y[i] = (float)y + down;
        rays->phase[i] = ((float)n + (float)shift / 0x10000) / RAYS_PER_PIXEL;
    }
}

/* Casts the tile whose first pixel is (left, top). It may reach past the picture's edge. */
ATX_INLINE void cast_tile(const scene *world, render_mode mode, int left, int top,
                          uint8_t *pixels) {
    paint total = {{0}};
    for (int n = 0; n < RAYS_PER_PIXEL; n++) {
        packet rays;
        paint sum = {{0}};
        aim(left, top, n, &rays);
        if (mode == RENDER_COMPOSITE)
            cast_composite(world, &rays, &sum);
        else if (mode == RENDER_MIP)
            cast_mip(world, &rays, &sum);
        else
            cast_iso(world, &rays, &sum);
        for (int c = 0; c < 3 * RAYS; c += RAYS)
            EACH_RAY(i) {
                total.plane[c + i] += saturate(sum.plane[c + i]) * (255.0F / RAYS_PER_PIXEL);
            }
    }
    for (int i = 0; i < RAYS; i++) {
        const int x = left + i % TILE, y = top + i / TILE;
        if (x < world->width && y < world->height)
            for (int c = 0; c < 3; c++)
                pixels[3 * (y * world->width + x) + c] = (uint8_t)rintf(total.plane[c * RAYS + i]);
    }
}

#endif
