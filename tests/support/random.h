/* Seeded random numbers (SplitMix64). C leaves the order of a call's arguments open, so draw once
 * per statement: a seed then means one case under every compiler. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct rng {
    uint64_t state;
} rng;

static inline uint64_t random_bits(rng *r) {
    uint64_t z = r->state += 0x9e3779b97f4a7c15u;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebu;
    return z ^ (z >> 31);
}

/* Both ends are included. */
static inline int64_t random_int(rng *r, int64_t low, int64_t high) {
    return low + (int64_t)(random_bits(r) % (uint64_t)(high - low + 1));
}

static inline double random_real(rng *r, double low, double high) {
    return low + (high - low) * ((double)(random_bits(r) >> 11) * 0x1p-53);
}

static inline bool one_in(rng *r, int n) { return random_int(r, 1, n) == 1; }

#define PICK(r, array) ((array)[random_int(r, 0, sizeof(array) / sizeof((array)[0]) - 1)])

#endif
