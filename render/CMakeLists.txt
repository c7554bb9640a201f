# The volume ray caster behind `anytex render`. It uses the library as any program would.

find_package(Threads REQUIRED)

add_library(anytex_render STATIC render.c camera.c survey.c window.c transfer.c volume.c cpu.c
                                 slices.c)
target_include_directories(anytex_render PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(anytex_render PUBLIC anytex::bundled PRIVATE Threads::Threads m)
target_compile_definitions(anytex_render PRIVATE RENDER_HAVE_AVX2=$<BOOL:${ANYTEX_FMA_FLAGS}>
                                                 RENDER_HAVE_CUDA=$<BOOL:${ANYTEX_HAVE_CUDA}>)

# Builds the kernel for one instruction set. Without errno and traps to keep, its square roots and
# selections vectorise; neither flag changes a result.
function(add_tile_caster name)
  add_library(${name} OBJECT tile.c)
  target_compile_definitions(${name} PRIVATE CAST_TILE=${name})
  target_compile_options(${name} PRIVATE -fno-math-errno -fno-trapping-math ${ARGN})
  target_link_libraries(${name} PRIVATE anytex::bundled)
  target_sources(anytex_render PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

add_tile_caster(cast_tile_portable)
if(ANYTEX_FMA_FLAGS)
  add_tile_caster(cast_tile_avx2 ${ANYTEX_FMA_FLAGS})
endif()
if(ANYTEX_HAVE_CUDA)
  anytex_add_cuda_source(anytex_render cuda.cu --fmad=false)
endif()
