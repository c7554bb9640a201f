/* The walks on a CPU, and those that take several points at once. */
#include "walks.h"

#define PACKET 64 /* steps of one walk; a walk has a whole number of packets */

#define WALK_MANY(pattern)                                                                         \
    void pattern##_many(const walks *w);                                                           \
    void pattern##_many(const walks *w) {                                                          \
        for (int row = 0; row < w->across; row++)                                                  \
            for (int column = 0; column < w->across; column++) {                                   \
                START_##pattern;                                                                   \
                float x[PACKET], y[PACKET], z[PACKET], values[PACKET], sums[8] = {0};              \
                for (int first = 0; first < w->steps; first += PACKET) {                           \
                    for (int s = 0; s < PACKET; s++) {                                             \
                        const float along = (float)(first + s);                                    \
                        STEP_##pattern;                                                            \
                        (void)along;                                                               \
                        x[s] = p.x;                                                                \
                        y[s] = p.y;                                                                \
                        z[s] = p.z;                                                                \
                    }                                                                              \
                    atx_sample3_many(&w->view, PACKET, x, y, z, values);                           \
                    add_by_eights(sums, values);                                                   \
                }                                                                                  \
                w->means[row * w->across + column] = total(sums) / (float)w->steps;                \
            }                                                                                      \
    }

ATX_INLINE void add_by_eights(float *sums, const float *values) {
    for (int s = 0; s < PACKET; s += 8)
        for (int lane = 0; lane < 8; lane++)
            sums[lane] += values[s + lane];
}

ATX_INLINE float total(const float *s) {
    return ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));
}

WALK_MANY(rays)
WALK_MANY(scatter)
