/* The error that cudaGetLastError gives next, as a real runtime cannot be told of ours. */
#ifndef ANYTEX_DETAIL_CUDA_LAST_ERROR_HPP
#define ANYTEX_DETAIL_CUDA_LAST_ERROR_HPP

namespace atx::emulated {

inline thread_local cudaError_t last_error = cudaSuccess;

inline cudaError_t fail(cudaError_t error) { return last_error = error; }

} // namespace atx::emulated

#endif
