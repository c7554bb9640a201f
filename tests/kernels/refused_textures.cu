/* What anytex/cuda_texture.hpp lacks, each of which must fail to compile, beside lines that do. */
#define ATX_EMULATE_TEXTURES
#include <anytex/cuda_texture.hpp>

__global__ void read(cudaTextureObject_t texture, float *result) {
#if defined(WRONG_LEVEL)
    *result = tex2DLod<float>(texture, 1, 2, 0);
#elif defined(WRONG_GATHER)
    *result = tex2Dgather<float4>(texture, 1, 2).x;
#elif defined(WRONG_CUBE)
    *result = texCubemap<float>(texture, 1, 2, 3);
#elif defined(WRONG_TYPE)
    *result = tex2D<float3>(texture, 1, 2).x;
#else
    *result = tex2D<float>(texture, 1, 2);
#endif
}

cudaError_t make(cudaTextureObject_t *object, const cudaResourceDesc *resource,
                 const cudaTextureDesc *settings) {
#if defined(WRONG_SURFACE)
    return cudaCreateSurfaceObject(object, resource);
#else
    return cudaCreateTextureObject(object, resource, settings, nullptr);
#endif
}
