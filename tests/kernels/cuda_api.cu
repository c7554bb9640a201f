/* Uses all of CUDA's texture API that anytex/cuda_texture.hpp has, and prints what each case gives:
 * a status, or a hash of its samples. With any argument it prints the samples too. Built natively
 * and run on an H200, it printed cuda_api_h200.txt. */
#include <anytex/cuda_texture.hpp>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <random>
#include <string>
#include <vector>

enum call { FETCH, TEX_1D, TEX_2D, TEX_3D, LAYERED_1D, LAYERED_2D };
struct point {
    float at[3];
    int index;
};
constexpr unsigned points = 512;

template <class T, call Call>
__global__ void read(cudaTextureObject_t texture, const point *all, T *results) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    const point p = all[i];
    if constexpr (Call == FETCH)
        results[i] = tex1Dfetch<T>(texture, p.index);
    else if constexpr (Call == TEX_1D)
        tex1D(&results[i], texture, p.at[0]);
    else if constexpr (Call == TEX_2D)
        results[i] = tex2D<T>(texture, p.at[0], p.at[1]);
    else if constexpr (Call == TEX_3D)
        results[i] = tex3D<T>(texture, p.at[0], p.at[1], p.at[2]);
    else if constexpr (Call == LAYERED_1D)
        results[i] = tex1DLayered<T>(texture, p.at[0], p.index);
    else
        tex2DLayered(&results[i], texture, p.at[0], p.at[1], p.index);
}

static bool prints_samples;
static std::mt19937 random_bits;
static unsigned below(unsigned limit) { return static_cast<unsigned>(random_bits() % limit); }

static void must(cudaError_t error, int line) {
    if (error != cudaSuccess)
        std::printf("line %d failed with %d\n", line, static_cast<int>(error));
}
#define MUST(call) must(call, __LINE__)

/* The status, and whether cudaGetLastError then gave the same, once. */
static void report(const char *name, cudaError_t error) {
    const cudaError_t peeked = cudaPeekAtLastError(), last = cudaGetLastError();
    const bool is_kept = peeked == error && last == error && cudaGetLastError() == cudaSuccess;
    std::printf("%s: %d%s\n", name, static_cast<int>(error),
                is_kept ? "" : ", but not as the last error");
}

/* The sign of zero and the payload of a NaN are not promised. */
static void report_words(const std::string &name, std::vector<uint32_t> words, bool are_floats) {
    uint64_t hash = 0;
    for (uint32_t &word : words) {
        const uint32_t size = word & 0x7fffffff;
        word = are_floats && size == 0 ? 0 : are_floats && size > 0x7f800000 ? 0x7fc00000 : word;
        hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15;
    }
    std::printf("%s: %08x", name.c_str(), static_cast<unsigned>(hash >> 32));
    for (size_t i = 0; prints_samples && i < words.size(); i++)
        std::printf(" %x", words[i]);
    std::printf("\n");
}

/* Floats have every size and a few are not finite. Other types are any bits. */
static std::vector<uint32_t> texels_for(const cudaChannelFormatDesc &format, size_t bytes) {
    std::vector<uint32_t> words((bytes + 3) / 4);
    for (uint32_t &word : words) {
        word = static_cast<uint32_t>(random_bits());
        if (format.f == cudaChannelFormatKindFloat && format.x == 32 && below(16))
            word = (word & 0x83ffffff) | 0x3c000000;
        if (format.f == cudaChannelFormatKindFloat && format.x == 32 && !below(100))
            word = 0x7f800000 | below(2) << 31 | below(2) << 22;
    }
    return words;
}

static std::vector<point> points_for(cudaExtent extent, int indices, bool is_normalized) {
    const uint32_t unusual[] = {0x7fc00000, 0x7f800000, 0xff800000, 0x4f000000, 0xcf000001, 1};
    const size_t sizes[] = {extent.width, extent.height, extent.depth};
    std::vector<point> all(points);
    for (point &p : all) {
        for (int a = 0; a < 3; a++) {
            const int steps = below(2) ? 4 : 1 << 20;
            const int step = int(below(unsigned(2 * steps))) - steps / 2;
            const float unit = float(step) / float(steps);
            p.at[a] = is_normalized ? unit : unit * float(sizes[a]);
            if (!below(64))
                std::memcpy(&p.at[a], &unusual[below(6)], 4);
        }
        p.index = below(32) ? int(below(unsigned(indices + 4))) - 2 : below(2) ? 65536 + 1 : -65536;
    }
    return all;
}

template <class T, call Call>
static void sample(const std::string &name, const cudaResourceDesc &resource,
                   const cudaTextureDesc &settings, const std::vector<point> &at, bool are_floats) {
    cudaTextureObject_t texture = 0;
    point *all;
    T *results;
    std::vector<uint32_t> words(at.size() * sizeof(T) / 4);
    void *arguments[] = {&texture, &all, &results};
    MUST(cudaCreateTextureObject(&texture, &resource, &settings, nullptr));
    MUST(cudaMalloc(&all, at.size() * sizeof(point)));
    MUST(cudaMalloc(&results, at.size() * sizeof(T)));
    MUST(cudaMemcpy(all, at.data(), at.size() * sizeof(point), cudaMemcpyHostToDevice));
    if (texture)
        MUST(cudaLaunchKernel(read<T, Call>, dim3(1), dim3(unsigned(at.size())), arguments));
    MUST(cudaMemcpy(words.data(), results, at.size() * sizeof(T), cudaMemcpyDeviceToHost));
    report_words(name, words, are_floats);
    MUST(cudaFree(all));
    MUST(cudaFree(results));
    MUST(cudaDestroyTextureObject(texture));
}

static cudaResourceDesc resource_of(cudaArray_t array) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    return resource;
}

struct kind {
    const char *name;
    cudaChannelFormatDesc format;
    bool normalizes;

    size_t bytes() const { return size_t(format.x + format.y + format.z + format.w) / 8; }
    bool gives_floats() const { return normalizes || format.f == cudaChannelFormatKindFloat; }
};

static cudaTextureDesc settings_for(const kind &texel, int turn) {
    cudaTextureDesc settings = {};
    settings.filterMode =
        texel.gives_floats() && turn < 4 ? cudaFilterModeLinear : cudaFilterModePoint;
    settings.readMode = texel.normalizes ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
    settings.normalizedCoords = turn % 2;
    for (int a = 0; a < 3; a++)
        settings.addressMode[a] = static_cast<cudaTextureAddressMode>(turn / 2 == 1 ? 3 : below(4));
    for (float &colour : settings.borderColor)
        colour = float(int(below(3000)) - 1500) / 1237;
    return settings;
}

template <class T, call Call>
static void sample_array(const kind &texel, const char *shape, cudaExtent extent) {
    const bool is_layered = Call == LAYERED_1D || Call == LAYERED_2D;
    cudaArray_t array;
    MUST(cudaMalloc3DArray(&array, &texel.format, extent, is_layered ? cudaArrayLayered : 0));
    cudaMemcpy3DParms copy = {};
    copy.extent =
        make_cudaExtent(extent.width, extent.height + !extent.height, extent.depth + !extent.depth);
    auto words = texels_for(texel.format,
                            texel.bytes() * extent.width * copy.extent.height * copy.extent.depth);
    copy.srcPtr = make_cudaPitchedPtr(words.data(), texel.bytes() * extent.width, extent.width,
                                      copy.extent.height);
    copy.dstArray = array;
    copy.kind = cudaMemcpyHostToDevice;
    MUST(cudaMemcpy3D(&copy));
    for (int turn = 0; turn < 6; turn++) {
        const cudaTextureDesc settings = settings_for(texel, turn);
        sample<T, Call>(std::string(texel.name) + " " + shape + " " + std::to_string(turn),
                        resource_of(array), settings,
                        points_for(extent, int(extent.depth), settings.normalizedCoords),
                        texel.gives_floats());
    }
    MUST(cudaFreeArray(array));
}

template <class T>
static void sample_memory(const kind &texel) {
    const size_t width = 9, height = 5;
    void *memory;
    size_t pitch;
    MUST(cudaMallocPitch(&memory, &pitch, width * texel.bytes(), height));
    const auto words = texels_for(texel.format, 16 * width * height);
    MUST(cudaMemcpy2D(memory, pitch, words.data(), 16 * width, width * texel.bytes(), height,
                      cudaMemcpyHostToDevice));
    for (int turn = 0; turn < 6; turn++) {
        const cudaTextureDesc settings = settings_for(texel, turn);
        const auto at = points_for({width, height, 1}, width, settings.normalizedCoords);
        cudaResourceDesc rows = {}, line = {};
        rows.resType = cudaResourceTypePitch2D;
        rows.res.pitch2D = {memory, texel.format, width, height, pitch};
        sample<T, TEX_2D>(std::string(texel.name) + " pitched " + std::to_string(turn), rows,
                          settings, at, texel.gives_floats());
        line.resType = cudaResourceTypeLinear;
        line.res.linear = {memory, texel.format, width * texel.bytes()};
        sample<T, FETCH>(std::string(texel.name) + " linear " + std::to_string(turn), line,
                         settings, at, texel.gives_floats());
    }
    MUST(cudaFree(memory));
}

template <class T>
static void sample_every_shape(const kind &texel) {
    sample_array<T, TEX_1D>(texel, "1-D", {11, 0, 0});
    sample_array<T, TEX_2D>(texel, "2-D", {7, 5, 0});
    sample_array<T, TEX_3D>(texel, "3-D", {5, 3, 4});
    sample_array<T, LAYERED_1D>(texel, "1-D layers", {6, 0, 3});
    sample_array<T, LAYERED_2D>(texel, "2-D layers", {4, 6, 3});
    sample_memory<T>(texel);
}

/* One texel is read where there is only the border, under many colours. */
template <class T>
static void sample_borders(const kind &texel) {
    cudaArray_t array;
    MUST(cudaMallocArray(&array, &texel.format, 1, 1));
    for (int turn = 0; turn < 48; turn++) {
        cudaTextureDesc settings = settings_for(texel, turn % 2 ? 2 : 4);
        settings.addressMode[0] = cudaAddressModeBorder;
        for (float &colour : settings.borderColor) {
            const uint32_t bits = static_cast<uint32_t>(random_bits());
            const float some[] = {float(below(511)) / 510, float(int(below(600)) - 300),
                                  float(int(below(1 << 24)) - (1 << 23)) * 0x1p-23F,
                                  float(below(1 << 24)) * 0x1p-38F};
            colour = some[below(4)];
            if (turn >= 40)
                std::memcpy(&colour, &bits, 4);
        }
        const point outside = {{-9, 0.5F, 0}, 0};
        if (prints_samples)
            std::printf("colours %a %a %a %a\n", settings.borderColor[0], settings.borderColor[1],
                        settings.borderColor[2], settings.borderColor[3]);
        sample<T, TEX_2D>(std::string(texel.name) + " border " + std::to_string(turn),
                          resource_of(array), settings, {outside}, texel.gives_floats());
    }
    MUST(cudaFreeArray(array));
}

static void sample_all() {
    const cudaChannelFormatDesc half4 =
        cudaCreateChannelDesc(16, 16, 16, 16, cudaChannelFormatKindFloat);
    const kind fours[] = {{"float4", cudaCreateChannelDesc<float4>(), false},
                          {"half4", half4, false},
                          {"unorm8x4", cudaCreateChannelDesc<uchar4>(), true},
                          {"snorm8x4", cudaCreateChannelDesc<char4>(), true},
                          {"unorm16x4", cudaCreateChannelDesc<ushort4>(), true},
                          {"snorm16x4", cudaCreateChannelDesc<short4>(), true}};
    for (const kind &texel : fours) {
        sample_every_shape<float4>(texel);
        sample_borders<float4>(texel);
    }
    sample_every_shape<float>({"float", cudaCreateChannelDesc<float>(), false});
    sample_every_shape<float>({"half", cudaCreateChannelDescHalf(), false});
    sample_every_shape<float>({"unorm8", cudaCreateChannelDesc<unsigned char>(), true});
    sample_every_shape<float>({"first of snorm16x2", cudaCreateChannelDesc<short2>(), true});
    sample_every_shape<float4>({"float2 as four", cudaCreateChannelDesc<float2>(), false});
    sample_every_shape<int4>({"char4", cudaCreateChannelDesc<char4>(), false});
    sample_every_shape<int4>({"int as four", cudaCreateChannelDesc<int>(), false});
    sample_array<float2, TEX_3D>({"float2", cudaCreateChannelDesc<float2>(), false}, "thin",
                                 {1, 2, 1});
    sample_array<float, TEX_2D>({"float", cudaCreateChannelDesc<float>(), false}, "wide",
                                {70001, 2, 0});
    sample_array<ushort2, TEX_2D>({"ushort2", cudaCreateChannelDesc<ushort2>(), false}, "2-D",
                                  {7, 5, 0});
    sample_memory<unsigned char>({"uchar", cudaCreateChannelDesc<unsigned char>(), false});
    sample_borders<int4>({"short4", cudaCreateChannelDesc<short4>(), false});
    sample_borders<int4>({"uchar4", cudaCreateChannelDesc<uchar4>(), false});
}

static void copy_parts() {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<unsigned>();
    std::vector<uint32_t> given = texels_for(format, 4 * 6 * 5 * 4), read(given.size());
    cudaArray_t flat, other, deep;
    cudaStream_t stream;
    MUST(cudaStreamCreate(&stream));
    MUST(cudaMallocArray(&flat, &format, 6, 5));
    MUST(cudaMallocArray(&other, &format, 6, 5, cudaArraySurfaceLoadStore));
    MUST(cudaMemcpy2DToArray(flat, 0, 0, given.data(), 24, 24, 5, cudaMemcpyHostToDevice));
    MUST(cudaMemcpyToArray(other, 0, 0, &given[30], 120, cudaMemcpyHostToDevice));
    MUST(cudaMemcpyToArray(other, 16, 1, &given[70], 40, cudaMemcpyHostToDevice));
    MUST(cudaMemcpy2DArrayToArray(flat, 4, 2, other, 8, 1, 12, 3, cudaMemcpyDeviceToDevice));
    MUST(cudaMemcpy2DToArrayAsync(flat, 16, 3, &given[90], 40, 8, 2, cudaMemcpyDefault, stream));
    MUST(cudaMemcpy2DFromArrayAsync(read.data(), 28, flat, 0, 0, 24, 5, cudaMemcpyDeviceToHost,
                                    stream));
    MUST(cudaStreamSynchronize(stream));
    MUST(cudaMemcpy2DFromArray(&read[40], 12, other, 8, 2, 12, 3, cudaMemcpyDeviceToHost));
    MUST(cudaMemcpyFromArray(&read[60], other, 12, 0, 64, cudaMemcpyDeviceToHost));
    report_words("copies in 2-D", read, false);

    MUST(cudaMalloc3DArray(&deep, &format, make_cudaExtent(6, 5, 4)));
    cudaMemcpy3DParms in = {}, out = {};
    in.srcPtr = make_cudaPitchedPtr(given.data(), 24, 6, 5);
    in.dstArray = out.srcArray = deep;
    in.extent = out.extent = make_cudaExtent(6, 5, 4);
    in.kind = cudaMemcpyHostToDevice;
    MUST(cudaMemcpy3D(&in));
    in.srcPos = make_cudaPos(2, 2, 1), in.dstPos = make_cudaPos(3, 1, 2),
    in.extent = make_cudaExtent(3, 2, 2);
    MUST(cudaMemcpy3DAsync(&in, stream));
    MUST(cudaStreamSynchronize(stream));
    out.dstPtr = make_cudaPitchedPtr(read.data(), 24, 6, 5);
    out.kind = cudaMemcpyDeviceToHost;
    MUST(cudaMemcpy3D(&out));
    report_words("copies in 3-D", read, false);

    cudaChannelFormatDesc own = {};
    cudaExtent extent = {};
    unsigned flags = 0;
    MUST(cudaArrayGetInfo(nullptr, &extent, &flags, other));
    MUST(cudaGetChannelDesc(&own, other));
    std::printf("an array's facts: %zu %zu %zu %u %d %d %d\n", extent.width, extent.height,
                extent.depth, flags, own.x, own.y, int(own.f));

    report("a copy past the last row",
           cudaMemcpy2DToArray(flat, 0, 1, given.data(), 24, 24, 5, cudaMemcpyHostToDevice));
    report("a copy past a row's end",
           cudaMemcpy2DToArray(flat, 4, 0, given.data(), 24, 24, 5, cudaMemcpyHostToDevice));
    report("a pitch under the width",
           cudaMemcpy2DToArray(flat, 0, 0, given.data(), 20, 24, 5, cudaMemcpyHostToDevice));
    report("a copy the wrong way",
           cudaMemcpy2DToArray(flat, 0, 0, given.data(), 24, 24, 5, cudaMemcpyDeviceToHost));
    report("a run past the end",
           cudaMemcpyToArray(flat, 0, 1, given.data(), 120, cudaMemcpyHostToDevice));
    report("an empty copy",
           cudaMemcpy2DToArray(flat, 0, 0, given.data(), 24, 24, 0, cudaMemcpyHostToDevice));
    in.dstPos.z = 3;
    report("a copy past the last slice", cudaMemcpy3D(&in));
    in.dstPos.z = 0, in.dstPtr = in.srcPtr;
    report("a copy to two places", cudaMemcpy3D(&in));
    for (cudaArray_t array : {flat, other, deep})
        MUST(cudaFreeArray(array));
    MUST(cudaStreamDestroy(stream));
}

static cudaError_t try_array(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags = 0) {
    cudaArray_t array = nullptr;
    const cudaError_t error = cudaMalloc3DArray(&array, &format, extent, flags);
    return error ? error : cudaFreeArray(array);
}

static cudaError_t try_texture(cudaChannelFormatDesc format, cudaTextureFilterMode filter,
                               cudaTextureReadMode mode) {
    cudaArray_t array = nullptr;
    cudaTextureObject_t texture = 0;
    cudaTextureDesc settings = {}, kept = {};
    settings.filterMode = filter;
    settings.readMode = mode;
    MUST(cudaMallocArray(&array, &format, 4, 4));
    cudaResourceDesc resource = resource_of(array);
    const cudaError_t error = cudaCreateTextureObject(&texture, &resource, &settings, nullptr);
    if (!error) {
        resource = {};
        MUST(cudaGetTextureObjectResourceDesc(&resource, texture));
        MUST(cudaGetTextureObjectTextureDesc(&kept, texture));
        std::printf("descriptors are kept: %d\n",
                    resource.res.array.array == array && kept.filterMode == filter);
        MUST(cudaDestroyTextureObject(texture));
    }
    MUST(cudaFreeArray(array));
    return error;
}

static void make_mistakes() {
    const cudaChannelFormatDesc one = cudaCreateChannelDesc<float>(),
                                byte = cudaCreateChannelDesc<unsigned char>();
    report("three channels",
           try_array(cudaCreateChannelDesc(32, 32, 32, 0, cudaChannelFormatKindFloat), {4, 4, 0}));
    report("unequal channels",
           try_array(cudaCreateChannelDesc(8, 16, 0, 0, cudaChannelFormatKindSigned), {4, 4, 0}));
    report("doubles",
           try_array(cudaCreateChannelDesc(64, 0, 0, 0, cudaChannelFormatKindFloat), {4, 4, 0}));
    report("no width", try_array(one, {0, 4, 0}));
    report("a depth with no height", try_array(one, {4, 0, 4}));
    report("the widest row", try_array(byte, {131072, 0, 0}));
    report("too wide a row", try_array(byte, {131073, 0, 0}));
    report("too high a picture", try_array(byte, {1, 65537, 0}));
    report("too deep a volume", try_array(byte, {1, 1, 32769}));
    report("no layers", try_array(one, {4, 4, 0}, cudaArrayLayered));
    report("too many layers", try_array(one, {4, 4, 2049}, cudaArrayLayered));
    report("filtered integers", try_texture(byte, cudaFilterModeLinear, cudaReadModeElementType));
    report("normalized words", try_texture(cudaCreateChannelDesc<int>(), cudaFilterModePoint,
                                           cudaReadModeNormalizedFloat));
    report("normalized floats",
           try_texture(one, cudaFilterModeLinear, cudaReadModeNormalizedFloat));
    report("normalized halves", try_texture(cudaCreateChannelDescHalf(), cudaFilterModeLinear,
                                            cudaReadModeNormalizedFloat));
    report("a texture that is right",
           try_texture(byte, cudaFilterModeLinear, cudaReadModeNormalizedFloat));
    cudaTextureObject_t texture = 0;
    const cudaTextureDesc settings = {};
    cudaResourceDesc resource = resource_of(nullptr);
    report("no array", cudaCreateTextureObject(&texture, &resource, &settings, nullptr));
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {nullptr, one, 64};
    report("no memory", cudaCreateTextureObject(&texture, &resource, &settings, nullptr));
    report("freeing no array", cudaFreeArray(nullptr));
    report("destroying no texture", cudaDestroyTextureObject(0));
}

__constant__ float factors[3];

__global__ void __launch_bounds__(64) tally(float *sum, int *counted) {
    const dim3 at = threadIdx;
    atomicAdd(sum, __saturatef(factors[min(int(at.x), 2)]) * max(float(at.y), 1.0F));
    atomicAdd(counted, __ldg(counted + 1));
}

/* What a program has around its textures. */
static void use_the_runtime() {
    const float given[] = {0.25F, 3};
    float *sum, milliseconds = -1;
    int *counted;
    cudaEvent_t start, end;
    void *arguments[] = {&sum, &counted};
    MUST(cudaSetDevice(0));
    MUST(cudaMemcpyToSymbol(factors, given, sizeof given, sizeof(float)));
    MUST(cudaMallocHost(&sum, sizeof *sum));
    MUST(cudaMallocHost(&counted, 2 * sizeof *counted));
    *sum = 0, counted[0] = 0, counted[1] = 3;
    MUST(cudaEventCreate(&start));
    MUST(cudaEventCreate(&end));
    MUST(cudaEventRecord(start));
    MUST(cudaLaunchKernel(tally, dim3(5, 2), dim3(4, 3), arguments));
    MUST(cudaEventRecord(end));
    MUST(cudaEventSynchronize(end));
    MUST(cudaEventElapsedTime(&milliseconds, start, end));
    std::printf("a launch: %g %d %d %s\n", double{*sum}, counted[0], milliseconds > 0,
                cudaGetErrorName(cudaErrorNotSupported));
    std::printf("too large a block fails: %d\n",
                cudaLaunchKernel(tally, dim3(1), dim3(64, 32), arguments) != cudaSuccess);
    MUST(cudaEventDestroy(start));
    MUST(cudaEventDestroy(end));
    MUST(cudaFreeHost(sum));
    MUST(cudaFreeHost(counted));
    (void)cudaGetLastError();
    sample_array<float, TEX_2D>({"float", cudaCreateChannelDesc<float>(), false}, "2-D of a volume",
                                {4, 3, 1});
}

int main(int count, char **) {
    prints_samples = count > 1;
    if (cudaDeviceSynchronize() != cudaSuccess) {
        std::puts("skipped: there is no CUDA device");
        return 77;
    }
    sample_all();
    copy_parts();
    make_mistakes();
    use_the_runtime();
}
