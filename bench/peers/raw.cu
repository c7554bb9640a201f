/* Kernels written for one workload each: the yardstick for the library's general ones.
 * Blocks tile the output exactly. */
#include "raw_reads.cuh"

/* The outputs of one thread, a block's depth apart on the slowest axis. */
#ifndef OUTPUTS
#define OUTPUTS 4
#endif

#define KERNEL extern "C" __global__ void __launch_bounds__(256)

/* Row-major, with rank + 1 numbers in a row. */
struct Matrix {
    float m[12];
};

/* ---- Covering the output: every read of a thread is issued before its first store ---- */

template <typename Value, typename Read>
__device__ inline void fill_line(Value *output, Read read) {
    int first = blockIdx.x * 256 * OUTPUTS + threadIdx.x;
    Value values[OUTPUTS];
    for (int i = 0; i < OUTPUTS; i++)
        values[i] = read(first + 256 * i);
    for (int i = 0; i < OUTPUTS; i++)
        output[first + 256 * i] = values[i];
}

template <typename Value, typename Read>
__device__ inline void fill_square(Value *output, int side, Read read) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 * OUTPUTS + threadIdx.y;
    Value values[OUTPUTS];
    for (int i = 0; i < OUTPUTS; i++)
        values[i] = read(x, y + 8 * i);
    for (int i = 0; i < OUTPUTS; i++)
        output[(y + 8 * i) * side + x] = values[i];
}

template <typename Value, typename Read>
__device__ inline void fill_cube(Value *output, int side, Read read) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y;
    int z = blockIdx.z * 4 * OUTPUTS + threadIdx.z;
    Value values[OUTPUTS];
    for (int i = 0; i < OUTPUTS; i++)
        values[i] = read(x, y, z + 4 * i);
    for (int i = 0; i < OUTPUTS; i++)
        output[((z + 4 * i) * side + y) * side + x] = values[i];
}

/* ---- Positions ---- */

template <bool fast>
__device__ inline float2 sine_warp(int x, int y, int side) {
    float step = 1.0f / side, a = 30 * step * (y + 0.5f), b = 20 * step * (x + 0.5f);
    return make_float2(x + 0.02f * side * (fast ? __sinf(a) : sinf(a)),
                       y + 0.03f * side * (fast ? __sinf(b) : sinf(b)));
}

__device__ inline float2 transform(const Matrix &matrix, int x, int y) {
    const float *m = matrix.m;
    return make_float2(m[2] + m[0] * x + m[1] * y, m[5] + m[3] * x + m[4] * y);
}

__device__ inline float3 transform(const Matrix &matrix, int x, int y, int z) {
    const float *m = matrix.m;
    return make_float3(m[3] + m[0] * x + m[1] * y + m[2] * z, m[7] + m[4] * x + m[5] * y + m[6] * z,
                       m[11] + m[8] * x + m[9] * y + m[10] * z);
}

/* ---- Kernels, named for the kind of problem, its rank and the way of reading ---- */

KERNEL field2_filter(Texture texture, int side, unsigned *output, const float2 *field) {
    fill_square(output, side,
                [&](int x, int y) { return filter_rgba(texture, field[y * side + x]); });
}

KERNEL field2_loads(const unsigned *texels, int side, unsigned *output, const float2 *field) {
    fill_square(output, side,
                [&](int x, int y) { return load_rgba(texels, side, field[y * side + x]); });
}

KERNEL formula2_filter(Texture texture, int side, unsigned *output) {
    fill_square(output, side,
                [&](int x, int y) { return filter_rgba(texture, sine_warp<true>(x, y, side)); });
}

KERNEL formula2_loads(const unsigned *texels, int side, unsigned *output) {
    fill_square(output, side, [&](int x, int y) {
        return load_rgba(texels, side, sine_warp<false>(x, y, side));
    });
}

KERNEL affine2_filter(Texture texture, int side, float *output, Matrix matrix) {
    fill_square(output, side, [&](int x, int y) {
        float2 p = transform(matrix, x, y);
        return tex2D<float>(texture, p.x + 0.5f, p.y + 0.5f);
    });
}

KERNEL affine2_gather(Texture texture, int side, float *output, Matrix matrix) {
    fill_square(output, side,
                [&](int x, int y) { return gather_picture(texture, transform(matrix, x, y)); });
}

KERNEL affine3_filter(Texture texture, int side, float *output, Matrix matrix) {
    fill_cube(output, side, [&](int x, int y, int z) {
        return filter_volume(texture, transform(matrix, x, y, z));
    });
}

KERNEL affine3_gather(Texture layers, int side, float *output, Matrix matrix) {
    fill_cube(output, side, [&](int x, int y, int z) {
        return gather_volume<true>(layers, side, transform(matrix, x, y, z));
    });
}

KERNEL points3_filter(Texture texture, int, float *output, const float3 *points) {
    fill_line(output, [&](int i) { return filter_volume(texture, points[i]); });
}

KERNEL points3_gather(Texture layers, int side, float *output, const float3 *points) {
    fill_line(output, [&](int i) { return gather_volume<false>(layers, side, points[i]); });
}
