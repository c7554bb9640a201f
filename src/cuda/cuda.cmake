set(ANYTEX_HAVE_CUDA OFF CACHE INTERNAL "Whether the library has its CUDA back end")
target_sources(anytex_objects PRIVATE cuda/absent.c)
