/* A kernel of CUDA texture code, for the compilers that take device code alone. */
#define ATX_EMULATE_TEXTURES
#include <anytex/cuda_texture.hpp>

extern "C" __global__ void blend(cudaTextureObject_t volume, cudaTextureObject_t colours,
                                 float4 *results) {
    const float density = tex3D<float>(volume, float(threadIdx.x), float(blockIdx.x), 0.25F);
    results[blockIdx.x * blockDim.x + threadIdx.x] = tex1D<float4>(colours, density);
}
