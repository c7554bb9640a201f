/* Gives CUDA's names, and under HIP that runtime's too, to the emulation. This comes last, as the
 * emulation itself calls the real functions. What it lacks gets a name that is never declared, so
 * that no real call is handed an emulated array or object. */
#ifndef ANYTEX_DETAIL_CUDA_NAMES_HPP
#define ANYTEX_DETAIL_CUDA_NAMES_HPP

#define tex1Dfetch atx::emulated::tex_1d_fetch
#define tex1D atx::emulated::tex_1d
#define tex2D atx::emulated::tex_2d
#define tex3D atx::emulated::tex_3d
#define tex1DLayered atx::emulated::tex_1d_layered
#define tex2DLayered atx::emulated::tex_2d_layered

#define cudaGetLastError atx::emulated::get_last_error
#define cudaPeekAtLastError atx::emulated::peek_at_last_error
#define cudaMallocArray atx::emulated::malloc_array
#define cudaMalloc3DArray atx::emulated::malloc_3d_array
#define cudaFreeArray atx::emulated::free_array
#define cudaArrayGetInfo atx::emulated::array_get_info
#define cudaGetChannelDesc atx::emulated::get_channel_desc
#define cudaMemcpy3D atx::emulated::memcpy_3d
#define cudaMemcpy3DAsync atx::emulated::memcpy_3d_async
#define cudaMemcpy2DToArray atx::emulated::memcpy_2d_to_array
#define cudaMemcpy2DToArrayAsync atx::emulated::memcpy_2d_to_array_async
#define cudaMemcpy2DFromArray atx::emulated::memcpy_2d_from_array
#define cudaMemcpy2DFromArrayAsync atx::emulated::memcpy_2d_from_array_async
#define cudaMemcpy2DArrayToArray atx::emulated::memcpy_2d_array_to_array
#define cudaMemcpyToArray atx::emulated::memcpy_to_array
#define cudaMemcpyFromArray atx::emulated::memcpy_from_array
#define cudaCreateTextureObject atx::emulated::create_texture_object
#define cudaDestroyTextureObject atx::emulated::destroy_texture_object
#define cudaGetTextureObjectResourceDesc atx::emulated::get_resource_desc
#define cudaGetTextureObjectTextureDesc atx::emulated::get_texture_desc

#define tex2Dgather anytex_does_not_emulate_tex2Dgather
#define tex1DLod anytex_does_not_emulate_tex1DLod
#define tex2DLod anytex_does_not_emulate_tex2DLod
#define tex3DLod anytex_does_not_emulate_tex3DLod
#define tex1DLayeredLod anytex_does_not_emulate_tex1DLayeredLod
#define tex2DLayeredLod anytex_does_not_emulate_tex2DLayeredLod
#define tex1DGrad anytex_does_not_emulate_tex1DGrad
#define tex2DGrad anytex_does_not_emulate_tex2DGrad
#define tex3DGrad anytex_does_not_emulate_tex3DGrad
#define tex1DLayeredGrad anytex_does_not_emulate_tex1DLayeredGrad
#define tex2DLayeredGrad anytex_does_not_emulate_tex2DLayeredGrad
#define texCubemap anytex_does_not_emulate_texCubemap
#define texCubemapLod anytex_does_not_emulate_texCubemapLod
#define texCubemapGrad anytex_does_not_emulate_texCubemapGrad
#define texCubemapLayered anytex_does_not_emulate_texCubemapLayered
#define texCubemapLayeredLod anytex_does_not_emulate_texCubemapLayeredLod
#define texCubemapLayeredGrad anytex_does_not_emulate_texCubemapLayeredGrad
#define cudaCreateSurfaceObject anytex_does_not_emulate_cudaCreateSurfaceObject
#define cudaMallocMipmappedArray anytex_does_not_emulate_cudaMallocMipmappedArray
#define cudaGetTextureObjectResourceViewDesc                                                       \
    anytex_does_not_emulate_cudaGetTextureObjectResourceViewDesc
#define cudaMemcpy3DPeer anytex_does_not_emulate_cudaMemcpy3DPeer
#define cudaMemcpy3DPeerAsync anytex_does_not_emulate_cudaMemcpy3DPeerAsync
#define cudaMemcpy3DBatchAsync anytex_does_not_emulate_cudaMemcpy3DBatchAsync
#define cudaGraphAddMemcpyNode anytex_does_not_emulate_cudaGraphAddMemcpyNode
#define cudaMemcpyArrayToArray anytex_does_not_emulate_cudaMemcpyArrayToArray
#define cudaMemcpyToArrayAsync anytex_does_not_emulate_cudaMemcpyToArrayAsync
#define cudaMemcpyFromArrayAsync anytex_does_not_emulate_cudaMemcpyFromArrayAsync
#define cudaArrayGetPlane anytex_does_not_emulate_cudaArrayGetPlane
#define cudaArrayGetMemoryRequirements anytex_does_not_emulate_cudaArrayGetMemoryRequirements
#define cudaArrayGetSparseProperties anytex_does_not_emulate_cudaArrayGetSparseProperties

#if ATX_TEXTURES_ON_HIP
#define hipGetLastError cudaGetLastError
#define hipPeekAtLastError cudaPeekAtLastError
#define hipMallocArray cudaMallocArray
#define hipMalloc3DArray cudaMalloc3DArray
#define hipFreeArray cudaFreeArray
#define hipArrayGetInfo cudaArrayGetInfo
#define hipGetChannelDesc cudaGetChannelDesc
#define hipMemcpy3D cudaMemcpy3D
#define hipMemcpy3DAsync cudaMemcpy3DAsync
#define hipMemcpy2DToArray cudaMemcpy2DToArray
#define hipMemcpy2DToArrayAsync cudaMemcpy2DToArrayAsync
#define hipMemcpy2DFromArray cudaMemcpy2DFromArray
#define hipMemcpy2DFromArrayAsync cudaMemcpy2DFromArrayAsync
#define hipMemcpy2DArrayToArray cudaMemcpy2DArrayToArray
#define hipMemcpyToArray cudaMemcpyToArray
#define hipMemcpyFromArray cudaMemcpyFromArray
#define hipCreateTextureObject cudaCreateTextureObject
#define hipDestroyTextureObject cudaDestroyTextureObject
#define hipGetTextureObjectResourceDesc cudaGetTextureObjectResourceDesc
#define hipGetTextureObjectTextureDesc cudaGetTextureObjectTextureDesc

#define hipCreateSurfaceObject anytex_does_not_emulate_hipCreateSurfaceObject
#define hipMallocMipmappedArray anytex_does_not_emulate_hipMallocMipmappedArray
#define hipGetTextureObjectResourceViewDesc                                                        \
    anytex_does_not_emulate_hipGetTextureObjectResourceViewDesc
#define hipMemcpy3DPeer anytex_does_not_emulate_hipMemcpy3DPeer
#define hipMemcpy3DPeerAsync anytex_does_not_emulate_hipMemcpy3DPeerAsync
#define hipMemcpy3DBatchAsync anytex_does_not_emulate_hipMemcpy3DBatchAsync
#define hipGraphAddMemcpyNode anytex_does_not_emulate_hipGraphAddMemcpyNode
#define hipBindTextureToArray anytex_does_not_emulate_hipBindTextureToArray
#define hipTexObjectCreate anytex_does_not_emulate_hipTexObjectCreate
#define hipArrayCreate anytex_does_not_emulate_hipArrayCreate
#define hipArray3DCreate anytex_does_not_emulate_hipArray3DCreate
#define hipArrayDestroy anytex_does_not_emulate_hipArrayDestroy
#define hipMemcpyAtoH anytex_does_not_emulate_hipMemcpyAtoH
#define hipMemcpyHtoA anytex_does_not_emulate_hipMemcpyHtoA
#define hipDrvMemcpy3D anytex_does_not_emulate_hipDrvMemcpy3D
#endif

#endif
