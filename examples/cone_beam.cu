/* Cone-beam computed tomography, written against CUDA's API alone. It projects a phantom from a
 * circle of views, and reconstructs it by the method of Feldkamp, Davis and Kress.
 *
 *     cone_beam [SIDE] > volume.raw
 *
 * It writes the volume to standard output as SIDE^3 floats, and the time of each stage to standard
 * error. The include of anytex/cuda_texture.hpp is all that it takes to build it in these ways:
 *     nvcc -O2 cone_beam.cu                           the texture units
 *     nvcc -O2 -DATX_EMULATE_TEXTURES cone_beam.cu    the same bits from plain memory
 *     hipcc -O2 -x hip cone_beam.cu
 *     c++ -O2 -mfma -x c++ cone_beam.cu -pthread
 * Every product that is added to is an fmaf, so each compiler rounds alike. */
#include <anytex/cuda_texture.hpp>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

/* Lengths are in voxels, from the volume's centre. The detector passes through that centre. */
struct scanner {
    int side, views;
    float distance; /* of the source */
};

/* The cosine and sine of a view's angle come from a table, through tex1Dfetch. */
__global__ void project(cudaTextureObject_t volume, cudaTextureObject_t angles, scanner scan,
                        float *projections) {
    const int u = blockIdx.x * blockDim.x + threadIdx.x, v = blockIdx.y * blockDim.y + threadIdx.y,
              view = blockIdx.z;
    if (u >= scan.side || v >= scan.side)
        return;
    const float2 turn = tex1Dfetch<float2>(angles, view);
    const float half = scan.side / 2.0f, across = u + 0.5f - half, up = v + 0.5f - half;
    /* A step is one voxel towards the detector, and the ray starts half the side before it. */
    const float sideways = across / scan.distance, rise = up / scan.distance,
                start = scan.distance - half + 0.5f;
    const float3 step = {fmaf(-sideways, turn.y, turn.x), fmaf(sideways, turn.x, turn.y), rise};
    const float3 source = {fmaf(-scan.distance, turn.x, half), fmaf(-scan.distance, turn.y, half),
                           half};
    float sum = 0;
    for (int i = 0; i < scan.side; i++) {
        const float along = start + i;
        sum += tex3D<float>(volume, fmaf(along, step.x, source.x), fmaf(along, step.y, source.y),
                            fmaf(along, step.z, source.z));
    }
    /* The method's cosine weight cancels the length of a step. */
    projections[(size_t(view) * scan.side + v) * scan.side + u] = sum;
}

/* Convolves each row with the ramp filter, which has only a centre tap and odd ones. The rows are a
 * pitched texture, whose border gives the zeros beyond them. */
__global__ void ramp(cudaTextureObject_t rows, scanner scan, int first_row, float *filtered) {
    const int u = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y;
    if (u >= scan.side)
        return;
    const float x = u + 0.5f, y = row + 0.5f;
    float sum = 0;
    for (int n = 1; n < scan.side; n += 2)
        sum = fmaf(tex2D<float>(rows, x - n, y) + tex2D<float>(rows, x + n, y),
                   -0.10132118f / (n * n), sum);
    filtered[size_t(first_row + row) * scan.side + u] = fmaf(tex2D<float>(rows, x, y), 0.25f, sum);
}

__global__ void backproject(cudaTextureObject_t filtered, cudaTextureObject_t angles, scanner scan,
                            float *volume) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y,
              k = blockIdx.z;
    if (i >= scan.side || j >= scan.side)
        return;
    const float half = scan.side / 2.0f, x = i + 0.5f - half, y = j + 0.5f - half,
                z = k + 0.5f - half;
    float sum = 0;
    for (int view = 0; view < scan.views; view++) {
        const float2 turn = tex1Dfetch<float2>(angles, view);
        const float scale = scan.distance / fmaf(x, turn.x, fmaf(y, turn.y, scan.distance));
        const float across = fmaf(y, turn.x, fmaf(-x, turn.y, 0));
        sum = fmaf(
            scale * scale,
            tex2DLayered<float>(filtered, fmaf(across, scale, half), fmaf(z, scale, half), view),
            sum);
    }
    volume[(size_t(k) * scan.side + j) * scan.side + i] = sum * (3.14159265f / scan.views);
}

static void check(cudaError_t error) {
    if (error != cudaSuccess) {
        std::fprintf(stderr, "cone_beam: %s\n", cudaGetErrorString(error));
        std::exit(1);
    }
}

/* A shell that holds three balls. */
static std::vector<float> phantom(int side) {
    /* The centre and the radius, in sixteenths of the side, and what it adds. */
    const struct {
        int x, y, z, radius;
        float density;
    } balls[] = {{8, 8, 8, 6, 1},
                 {8, 8, 8, 5, -0.7f},
                 {6, 7, 8, 2, 0.3f},
                 {10, 10, 8, 1, 0.6f},
                 {10, 6, 9, 1, -0.3f}};
    const auto square = [](long long a) { return a * a; };
    std::vector<float> voxels(size_t(side) * side * side);
    for (size_t i = 0; i < voxels.size(); i++)
        for (const auto &ball : balls) {
            const int x = i % side, y = i / side % side, z = i / side / side;
            if (square(16 * x + 8 - ball.x * side) + square(16 * y + 8 - ball.y * side) +
                    square(16 * z + 8 - ball.z * side) <
                square(ball.radius * side))
                voxels[i] += ball.density;
        }
    return voxels;
}

static cudaTextureObject_t texture_over(const cudaResourceDesc &resource,
                                        cudaTextureFilterMode filter) {
    cudaTextureDesc settings = {};
    settings.addressMode[0] = settings.addressMode[1] = settings.addressMode[2] =
        cudaAddressModeBorder;
    settings.filterMode = filter;
    cudaTextureObject_t texture = 0;
    check(cudaCreateTextureObject(&texture, &resource, &settings, nullptr));
    return texture;
}

/* Copies square slices of floats into a new array, and makes a texture of it. */
static cudaTextureObject_t upload(float *slices, int side, int depth, unsigned flags,
                                  cudaMemcpyKind kind, cudaArray_t *array) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(side, side, depth);
    check(cudaMalloc3DArray(array, &format, copy.extent, flags));
    copy.srcPtr = make_cudaPitchedPtr(slices, side * sizeof(float), side, side);
    copy.dstArray = *array;
    copy.kind = kind;
    check(cudaMemcpy3D(&copy));
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = *array;
    return texture_over(resource, cudaFilterModeLinear);
}

static cudaTextureObject_t angle_table(int views, float2 **memory) {
    std::vector<float2> turns;
    for (int view = 0; view < views; view++) {
        const double angle = 6.283185307179586 * view / views;
        turns.push_back(make_float2(float(std::cos(angle)), float(std::sin(angle))));
    }
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear.desc = cudaCreateChannelDesc<float2>();
    resource.res.linear.sizeInBytes = views * sizeof(float2);
    check(cudaMalloc(memory, views * sizeof(float2)));
    check(cudaMemcpy(*memory, turns.data(), views * sizeof(float2), cudaMemcpyHostToDevice));
    resource.res.linear.devPtr = *memory;
    return texture_over(resource, cudaFilterModePoint);
}

/* The first launch of a kernel on a GPU also loads it, so the time is that of a second. */
template <class Kernel, class... Arguments>
static double launch(Kernel kernel, dim3 grid, dim3 block, Arguments... arguments) {
    void *addresses[] = {&arguments...};
    std::chrono::steady_clock::time_point start;
    for (int turn = 0; turn < 2; turn++) {
        start = std::chrono::steady_clock::now();
        check(cudaLaunchKernel(kernel, grid, block, addresses));
        check(cudaDeviceSynchronize());
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/* Filters the projections in place, as many rows at a time as a texture may have. */
static double filter_rows(scanner scan, float *projections) {
    const int all = scan.views * scan.side, most = 32768;
    const size_t width = scan.side * sizeof(float);
    cudaResourceDesc resource = {};
    auto &rows = resource.res.pitch2D;
    resource.resType = cudaResourceTypePitch2D;
    rows.desc = cudaCreateChannelDesc<float>();
    rows.width = scan.side;
    rows.height = all < most ? all : most;
    check(cudaMallocPitch(&rows.devPtr, &rows.pitchInBytes, width, rows.height));
    const cudaTextureObject_t texture = texture_over(resource, cudaFilterModePoint);
    double seconds = 0;
    for (int first = 0; first < all; first += most) {
        const int count = all - first < most ? all - first : most;
        check(cudaMemcpy2D(rows.devPtr, rows.pitchInBytes, projections + size_t(first) * scan.side,
                           width, width, count, cudaMemcpyDeviceToDevice));
        seconds += launch(ramp, dim3((scan.side + 127) / 128, count), dim3(128), texture, scan,
                          first, projections);
    }
    check(cudaDestroyTextureObject(texture));
    check(cudaFree(rows.devPtr));
    return seconds;
}

int main(int count, char **words) {
    const long side_given = count > 1 ? std::strtol(words[1], nullptr, 10) : 64;
    if (side_given < 16 || side_given > 1024 || side_given % 2) {
        std::fputs("usage: cone_beam [SIDE], where SIDE is an even number from 16 to 1024\n",
                   stderr);
        return 2;
    }
    const int side = int(side_given);
    const scanner scan = {side, side * 3 / 2, 4.0f * side};
    const dim3 block(16, 16), tiles((side + 15) / 16, (side + 15) / 16);
    std::vector<float> voxels = phantom(side);

    cudaArray_t volume_array, filtered_array;
    float2 *turns;
    float *results;
    check(cudaMalloc(&results, sizeof(float) * side * side * scan.views));
    const cudaTextureObject_t angles = angle_table(scan.views, &turns);
    const cudaTextureObject_t volume =
        upload(voxels.data(), side, side, cudaArrayDefault, cudaMemcpyHostToDevice, &volume_array);
    const double projecting =
        launch(project, dim3(tiles.x, tiles.y, scan.views), block, volume, angles, scan, results);
    const double filtering = filter_rows(scan, results);
    const cudaTextureObject_t filtered = upload(results, side, scan.views, cudaArrayLayered,
                                                cudaMemcpyDeviceToDevice, &filtered_array);
    const double backprojecting =
        launch(backproject, dim3(tiles.x, tiles.y, side), block, filtered, angles, scan, results);
    check(
        cudaMemcpy(voxels.data(), results, voxels.size() * sizeof(float), cudaMemcpyDeviceToHost));

    for (const cudaTextureObject_t texture : {angles, volume, filtered})
        check(cudaDestroyTextureObject(texture));
    for (cudaArray_t array : {volume_array, filtered_array})
        check(cudaFreeArray(array));
    check(cudaFree(turns));
    check(cudaFree(results));

    std::fprintf(stderr, "project %.6f s, ramp %.6f s, backproject %.6f s\n", projecting, filtering,
                 backprojecting);
    return std::fwrite(voxels.data(), sizeof(float), voxels.size(), stdout) != voxels.size();
}
