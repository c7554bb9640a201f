/* How the raw kernels read one position, in index coordinates. A `filter` lets the texture unit
 * blend; a `gather` or `load` blends in float32. None has a path for NaN. */
#ifndef BENCH_PEERS_RAW_READS_CUH
#define BENCH_PEERS_RAW_READS_CUH

typedef cudaTextureObject_t Texture;

/* A float between 2^23 and 2^24 holds an integer in its low bits, which saves conversions. */
#define INTEGER_BIAS 8388608.0f

__device__ inline float blend(float a, float b, float t) { return fmaf(t, b - a, a); }

__device__ inline int clamp_index(int i, int size) { return min(max(i, 0), size - 1); }

__device__ inline float channel_of(unsigned texel, int channel) {
    return __uint_as_float(__byte_perm(texel, 0x4B000000, 0x7540 + channel)) - INTEGER_BIAS;
}

__device__ inline unsigned pack_rgba(float r, float g, float b, float a, float scale) {
    unsigned rg = __byte_perm(__float_as_uint(fmaf(r, scale, INTEGER_BIAS)),
                              __float_as_uint(fmaf(g, scale, INTEGER_BIAS)), 0x40);
    unsigned ba = __byte_perm(__float_as_uint(fmaf(b, scale, INTEGER_BIAS)),
                              __float_as_uint(fmaf(a, scale, INTEGER_BIAS)), 0x40);
    return __byte_perm(rg, ba, 0x5410);
}

__device__ inline unsigned filter_rgba(Texture texture, float2 p) {
    float4 value = tex2D<float4>(texture, p.x + 0.5f, p.y + 0.5f);
    return pack_rgba(value.x, value.y, value.z, value.w, 255.0f);
}

__device__ inline unsigned load_rgba(const unsigned *texels, int side, float2 p) {
    float x = fminf(fmaxf(p.x, 0.0f), side - 1.0f), y = fminf(fmaxf(p.y, 0.0f), side - 1.0f);
    float left = fminf(floorf(x), side - 2.0f), top = fminf(floorf(y), side - 2.0f);
    const unsigned *cell = texels + ((int)top * side + (int)left);
    unsigned a = __ldg(cell), b = __ldg(cell + 1);
    unsigned c = __ldg(cell + side), d = __ldg(cell + side + 1);
    float value[4];
    for (int i = 0; i < 4; i++)
        value[i] = blend(blend(channel_of(a, i), channel_of(b, i), x - left),
                         blend(channel_of(c, i), channel_of(d, i), x - left), y - top);
    return pack_rgba(value[0], value[1], value[2], value[3], 1.0f);
}

/* A gather gives the taps (x0, y1), (x1, y1), (x1, y0), (x0, y0). */
__device__ inline float blend_taps(float4 taps, float s, float t) {
    return blend(blend(taps.w, taps.z, s), blend(taps.x, taps.y, s), t);
}

/* Gathers aim at the corner that the taps share, so that the unit cannot round to another cell. */
__device__ inline float gather_picture(Texture texture, float2 p) {
    float x = floorf(p.x), y = floorf(p.y);
    return blend_taps(tex2Dgather<float4>(texture, x + 1, y + 1, 0), p.x - x, p.y - y);
}

__device__ inline float4 gather_layer(Texture texture, int layer, float x, float y) {
    float4 taps;
    asm("tld4.r.a2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}];"
        : "=f"(taps.x), "=f"(taps.y), "=f"(taps.z), "=f"(taps.w)
        : "l"(texture), "r"(layer), "f"(x), "f"(y));
    return taps;
}

/* The unit applies the address mode in x and y. The layers have none, so z's is applied here. */
template <bool border>
__device__ inline float gather_volume(Texture layers, int side, float3 p) {
    float x = floorf(p.x), y = floorf(p.y), z = floorf(p.z);
    float value[2];
    for (int i = 0; i < 2; i++) {
        int wanted = (int)z + i, layer = clamp_index(wanted, side);
        float inside = blend_taps(gather_layer(layers, layer, x + 1, y + 1), p.x - x, p.y - y);
        value[i] = border && layer != wanted ? 0.0f : inside;
    }
    return blend(value[0], value[1], p.z - z);
}

__device__ inline float filter_volume(Texture texture, float3 p) {
    return tex3D<float>(texture, p.x + 0.5f, p.y + 0.5f, p.z + 0.5f);
}

#endif
