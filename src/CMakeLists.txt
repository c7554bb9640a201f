# libanytex: one set of objects, as a shared and a static library.

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

add_library(anytex_objects OBJECT
  one_point.c registry.c
  core/adjoint.c core/coefficients.c core/pairs.c core/prefilter.c core/spline.c cpu/adjoint.c cpu/prefilter.c
  core/array.c core/batch.c core/bounds.c core/copy.c core/descriptor.c core/device.c core/error.c
  core/formula_compile.c core/formula_parse.c core/image.c core/map.c core/names.c core/sample.c core/sampler.c
  core/texture.c core/view.c core/walk.c core/warp.c core/warp_table.c core/watch.c
  cpu/backend.c cpu/detect.c cpu/lookup.c cpu/many.c cpu/pool.c cpu/run.c cpu/scalar.c cpu/storage.c)
target_sources(anytex_objects PRIVATE core/resize.c core/resize_formats.c cpu/resize.c
                                     core/formats.c core/levels.c core/unit.c core/update.c)
target_include_directories(anytex_objects PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(anytex_objects PRIVATE _GNU_SOURCE ATX_IN_LIBRARY)
target_compile_options(anytex_objects PRIVATE -fno-math-errno)
set_target_properties(anytex_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                C_VISIBILITY_PRESET hidden)

set(have_avx2 OFF)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
  set(have_avx2 ON)
  set(avx2_sources cpu/adjoint_avx2.c cpu/avx2.c cpu/prefilter_avx2.c cpu/resize_avx2.c
                   cpu/resize_sweep_avx2.c)
  target_sources(anytex_objects PRIVATE ${avx2_sources})
  set_source_files_properties(${avx2_sources} PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma;-mf16c;-fwrapv")
endif()
target_compile_definitions(anytex_objects PRIVATE ATX_HAVE_AVX2=$<BOOL:${have_avx2}>)

# What kernels are compiled from, at build time or when they run.
set(public ${PROJECT_SOURCE_DIR}/include/anytex)
file(GLOB device_headers CONFIGURE_DEPENDS ${public}/constants.h ${public}/detail/*.h shared/*.h
     shared/resize/*.h cuda/launch.h cuda/warp.cuh)
file(GLOB opencl_kernels CONFIGURE_DEPENDS ${public}/kernel.h ${public}/surface.h opencl/kernels/*)

set(fatbins "")
include(cuda/cuda.cmake)
include(gpu/embed.cmake)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
anytex_embed(${embedded} "${fatbins}" ${device_headers} ${opencl_kernels})

file(GLOB gpu_sources CONFIGURE_DEPENDS gpu/*.c opencl/*.c)
target_sources(anytex_objects PRIVATE ${embedded} ${gpu_sources})

add_library(anytex SHARED $<TARGET_OBJECTS:anytex_objects>)
add_library(anytex_static STATIC $<TARGET_OBJECTS:anytex_objects>)
set_target_properties(anytex PROPERTIES VERSION ${PROJECT_VERSION}
                                        SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(anytex_static PROPERTIES OUTPUT_NAME anytex)
foreach(library anytex anytex_static)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
endforeach()

install(TARGETS anytex anytex_static)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/anytex TYPE INCLUDE)
