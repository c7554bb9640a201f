/* Trilinear reads of a cube of f32 in several layouts, by the same AVX2 code. Points lie inside. */
#include <immintrin.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
#define BLOCK 256

typedef uint32_t indices __attribute__((vector_size(32)));

/* Cell c on an axis adds c * step + (c >> brick_bits) * jump to the index of its first tap, and the
 * tap on its far side is a further `side` away. Z-order uses none of these. */
typedef struct {
    uint32_t step[3], jump[3], side[3], brick_bits, z_order;
} layout;

INLINE indices spread_bits(indices a) {
    a = (a | a << 16) & 0x030000ff;
    a = (a | a << 8) & 0x0300f00f;
    a = (a | a << 4) & 0x030c30c3;
    return (a | a << 2) & 0x09249249;
}

/* Fills in the first tap's indices, and under Z-order the other seven's. */
INLINE void locate(const layout *l, int z_order, const indices *cell, indices *taps) {
    taps[0] = (indices){0};
    for (int a = 0; a < 3 && !z_order; a++)
        taps[0] += cell[a] * l->step[a] + (cell[a] >> l->brick_bits) * l->jump[a];
    for (int a = 0; a < 3 && z_order; a++)
        for (int tap = (2 << a) - 1; tap >= 0; tap--)
            taps[tap] = taps[tap % (1 << a)] + (spread_bits(cell[a] + (tap >> a)) << a);
}

/* `size` is a multiple of 8. */
void store(const layout *l, const float *texels, uint32_t size, float *stored) {
    for (uint32_t at = 0; at < size * size * size; at += 8) {
        const indices each = (indices){0, 1, 2, 3, 4, 5, 6, 7} + at % size, none = {0};
        const indices cell[3] = {each, none + at / size % size, none + at / size / size};
        if (cell[1][0] == size - 1 || cell[2][0] == size - 1)
            continue;
        indices taps[8];
        locate(l, (int)l->z_order, cell, taps);
        for (uint32_t tap = 0; tap < 8; tap++) {
            const uint32_t x = tap & 1, y = tap >> 1 & 1, z = tap >> 2;
            const indices to =
                l->z_order ? taps[tap] : taps[0] + x * l->side[0] + y * l->side[1] + z * l->side[2];
            for (uint32_t i = 0; i < 8 && each[i] < size - 1; i++)
                stored[to[i]] = texels[at + i + x + (y + z * size) * size];
        }
    }
}

INLINE void load_ones(const float *stored, const uint32_t *at, __m256 *tap) {
    *tap = (__m256){stored[at[0]], stored[at[1]], stored[at[2]], stored[at[3]],
                    stored[at[4]], stored[at[5]], stored[at[6]], stored[at[7]]};
}

INLINE void load_twos(const float *stored, const uint32_t *at, __m256 *taps) {
#define TWOS(i)                                                                                    \
    _mm_loadh_pi((__m128)_mm_loadu_si64(stored + at[i]), (const __m64 *)(stored + at[(i) + 1]))
    const __m256 a = _mm256_set_m128(TWOS(4), TWOS(0)), b = _mm256_set_m128(TWOS(6), TWOS(2));
    taps[0] = _mm256_shuffle_ps(a, b, 0x88);
    taps[1] = _mm256_shuffle_ps(a, b, 0xdd);
}

/* They lie in the order (x, y), (x, y + 1), (x + 1, y), (x + 1, y + 1). */
INLINE void load_fours(const float *stored, const uint32_t *at, __m256 *taps) {
#define FOURS(i) _mm256_loadu2_m128(stored + at[(i) + 4], stored + at[i])
    const __m256 a = FOURS(0), b = FOURS(1), c = FOURS(2), d = FOURS(3);
    const __m256 left_ab = _mm256_shuffle_ps(a, b, 0x44), right_ab = _mm256_shuffle_ps(a, b, 0xee);
    const __m256 left_cd = _mm256_shuffle_ps(c, d, 0x44), right_cd = _mm256_shuffle_ps(c, d, 0xee);
    taps[0] = _mm256_shuffle_ps(left_ab, left_cd, 0x88);
    taps[1] = _mm256_shuffle_ps(right_ab, right_cd, 0x88);
    taps[2] = _mm256_shuffle_ps(left_ab, left_cd, 0xdd);
    taps[3] = _mm256_shuffle_ps(right_ab, right_cd, 0xdd);
}

/* `together` taps come in one load. A block's addresses are found before any of its loads. */
INLINE void sample_block(const layout *l, int together, const float *stored, const float *points,
                         int64_t count, float *values) {
    indices found[BLOCK / 8][8];
    __m256 fractions[BLOCK / 8][3];
    for (int64_t v = 0; v < BLOCK / 8; v++) {
        indices cell[3];
        for (int a = 0; a < 3; a++) {
            const __m256 x = _mm256_loadu_ps(points + a * count + 8 * v);
            cell[a] = (indices)_mm256_cvttps_epi32(x);
            fractions[v][a] = x - _mm256_cvtepi32_ps((__m256i)cell[a]);
        }
        locate(l, together == 1, cell, found[v]);
    }
    for (int64_t v = 0; v < BLOCK / 8; v++) {
        __m256 taps[8];
        for (int tap = 0; tap < 8; tap += together) {
            const float *from = stored + (tap >> 1 & 1) * l->side[1] + (tap >> 2) * l->side[2];
            if (together == 1)
                load_ones(stored, (const uint32_t *)&found[v][tap], &taps[tap]);
            else
                (together == 2 ? load_twos : load_fours)(from, (const uint32_t *)found[v],
                                                         &taps[tap]);
        }
        for (int a = 0; a < 3; a++)
            for (int64_t j = 0; j < 4 >> a; j++)
                taps[j] =
                    _mm256_fmadd_ps(fractions[v][a], taps[2 * j + 1] - taps[2 * j], taps[2 * j]);
        _mm256_storeu_ps(values + 8 * v, taps[0]);
    }
}

/* `points` is three planes of `count`, which is a multiple of BLOCK. */
void sample(const layout *given, const float *stored, const float *points, int64_t count,
            float *values) {
    const layout l = *given;
    for (int64_t i = 0; i < count; i += BLOCK)
        if (l.z_order)
            sample_block(&l, 1, stored, points + i, count, values + i);
        else if (l.side[0] == 1)
            sample_block(&l, 2, stored, points + i, count, values + i);
        else
            sample_block(&l, 4, stored, points + i, count, values + i);
}
