/* For clang-tidy alone, in place of clang's own header, which lacks surfaces and names types that
 * CUDA 12 removed. Each texture and surface function calls this, and linting needs no body. */
template <class... Arguments>
__device__ void __nv_tex_surf_handler(const char *, Arguments...);
