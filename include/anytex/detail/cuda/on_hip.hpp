/* Under HIP, CUDA's names for as much of the runtime as the host has in host_runtime.hpp. */
#ifndef ANYTEX_DETAIL_CUDA_ON_HIP_HPP
#define ANYTEX_DETAIL_CUDA_ON_HIP_HPP

#if !ATX_RTC
#include <hip/hip_runtime.h>
#endif

#define cudaError_t hipError_t
#define cudaSuccess hipSuccess
#define cudaErrorInvalidValue hipErrorInvalidValue
#define cudaErrorMemoryAllocation hipErrorMemoryAllocation
#define cudaErrorInvalidPitchValue hipErrorInvalidPitchValue
#define cudaErrorInvalidMemcpyDirection hipErrorInvalidMemcpyDirection
#define cudaErrorInvalidResourceHandle hipErrorInvalidResourceHandle
#define cudaErrorNotSupported hipErrorNotSupported
#define cudaStream_t hipStream_t
#define cudaArray_t hipArray_t
#define cudaArray_const_t hipArray_const_t
#define cudaTextureObject_t hipTextureObject_t
#define cudaChannelFormatDesc hipChannelFormatDesc
#define cudaChannelFormatKind hipChannelFormatKind
#define cudaChannelFormatKindSigned hipChannelFormatKindSigned
#define cudaChannelFormatKindUnsigned hipChannelFormatKindUnsigned
#define cudaChannelFormatKindFloat hipChannelFormatKindFloat
#define cudaChannelFormatKindNone hipChannelFormatKindNone
#define cudaExtent hipExtent
#define cudaPos hipPos
#define cudaPitchedPtr hipPitchedPtr
#define cudaMemcpy3DParms hipMemcpy3DParms
#define cudaMemcpyKind hipMemcpyKind
#define cudaMemcpyHostToHost hipMemcpyHostToHost
#define cudaMemcpyHostToDevice hipMemcpyHostToDevice
#define cudaMemcpyDeviceToHost hipMemcpyDeviceToHost
#define cudaMemcpyDeviceToDevice hipMemcpyDeviceToDevice
#define cudaMemcpyDefault hipMemcpyDefault
#define cudaArrayDefault hipArrayDefault
#define cudaArrayLayered hipArrayLayered
#define cudaArraySurfaceLoadStore hipArraySurfaceLoadStore
#define cudaArrayCubemap hipArrayCubemap
#define cudaArrayTextureGather hipArrayTextureGather
#define cudaResourceDesc hipResourceDesc
#define cudaResourceViewDesc hipResourceViewDesc
#define cudaResourceTypeArray hipResourceTypeArray
#define cudaResourceTypeMipmappedArray hipResourceTypeMipmappedArray
#define cudaResourceTypeLinear hipResourceTypeLinear
#define cudaResourceTypePitch2D hipResourceTypePitch2D
#define cudaTextureDesc hipTextureDesc
#define cudaTextureAddressMode hipTextureAddressMode
#define cudaAddressModeWrap hipAddressModeWrap
#define cudaAddressModeClamp hipAddressModeClamp
#define cudaAddressModeMirror hipAddressModeMirror
#define cudaAddressModeBorder hipAddressModeBorder
#define cudaTextureFilterMode hipTextureFilterMode
#define cudaFilterModePoint hipFilterModePoint
#define cudaFilterModeLinear hipFilterModeLinear
#define cudaTextureReadMode hipTextureReadMode
#define cudaReadModeElementType hipReadModeElementType
#define cudaReadModeNormalizedFloat hipReadModeNormalizedFloat
#define cudaCreateChannelDesc hipCreateChannelDesc
#define cudaCreateChannelDescHalf hipCreateChannelDescHalf
#define cudaMalloc hipMalloc
#define cudaMallocPitch hipMallocPitch
#define cudaMalloc3D hipMalloc3D
#define cudaMallocManaged hipMallocManaged
#define cudaFree hipFree
#define cudaMemcpy hipMemcpy
#define cudaMemcpyAsync hipMemcpyAsync
#define cudaMemcpy2D hipMemcpy2D
#define cudaMemcpy2DAsync hipMemcpy2DAsync
#define cudaMemset hipMemset
#define cudaMemsetAsync hipMemsetAsync
#define cudaDeviceSynchronize hipDeviceSynchronize
#define cudaStreamCreate hipStreamCreate
#define cudaStreamDestroy hipStreamDestroy
#define cudaStreamSynchronize hipStreamSynchronize
#define cudaGetErrorString hipGetErrorString
#define cudaGetErrorName hipGetErrorName
#define cudaErrorInvalidDevice hipErrorInvalidDevice
#define cudaCreateChannelDescHalf2 hipCreateChannelDescHalf2
#define cudaCreateChannelDescHalf4 hipCreateChannelDescHalf4
#define cudaMemAttachGlobal hipMemAttachGlobal
#define cudaMemset2D hipMemset2D
#define cudaMemcpyToSymbol hipMemcpyToSymbol
#define cudaSetDevice hipSetDevice
#define cudaGetDevice hipGetDevice
#define cudaGetDeviceCount hipGetDeviceCount
#define cudaDeviceReset hipDeviceReset
#define cudaEvent_t hipEvent_t
#define cudaEventCreate hipEventCreate
#define cudaEventDestroy hipEventDestroy
#define cudaEventRecord hipEventRecord
#define cudaEventSynchronize hipEventSynchronize
#define cudaEventElapsedTime hipEventElapsedTime
#define cudaMallocHost hipHostMalloc
#define cudaFreeHost hipHostFree
#define make_cudaExtent make_hipExtent
#define make_cudaPos make_hipPos
#define make_cudaPitchedPtr make_hipPitchedPtr

/* HIP has no codes for these. */
#define cudaErrorInvalidChannelDescriptor hipErrorInvalidValue
#define cudaErrorInvalidFilterSetting hipErrorInvalidValue
#define cudaErrorInvalidNormSetting hipErrorInvalidValue

#if !ATX_RTC
#define cudaArray hipArray

inline hipError_t cudaGetLastError() { return hipGetLastError(); }
inline hipError_t cudaPeekAtLastError() { return hipPeekAtLastError(); }
inline hipError_t cudaMemcpy3D(const hipMemcpy3DParms *copy) { return hipMemcpy3D(copy); }
inline hipError_t cudaMemcpy3DAsync(const hipMemcpy3DParms *copy, hipStream_t stream) {
    return hipMemcpy3DAsync(copy, stream);
}

template <class Kernel>
hipError_t cudaLaunchKernel(Kernel *kernel, dim3 grid, dim3 block, void **arguments,
                            size_t shared_bytes = 0, hipStream_t stream = nullptr) {
    return hipLaunchKernel(reinterpret_cast<const void *>(kernel), grid, block, arguments,
                           shared_bytes, stream);
}
#endif

#endif
