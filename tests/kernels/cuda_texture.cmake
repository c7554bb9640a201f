# anytex/cuda_texture.hpp. Programs that are written against CUDA's API are built for the CPU, and
# where there is nvcc, natively and emulated. test_cuda_texture.py runs them.

function(add_cpu_texture_program name file)
  configure_file(${file} ${name}.cpp COPYONLY)
  add_kernel_program(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_compile_options(${name} PRIVATE ${ANYTEX_FMA_FLAGS} -O1 ${ARGN})
  target_link_libraries(${name} PRIVATE Threads::Threads)
endfunction()

function(add_texture_programs name file)
  add_cpu_texture_program(${name}_cpu ${file})
  if(ANYTEX_HAVE_CUDA)
    add_kernel_program(${name}_native)
    anytex_add_cuda_source(${name}_native ${file} -Wno-deprecated-declarations)
    add_kernel_program(${name}_emulated)
    anytex_add_cuda_source(${name}_emulated ${file} -DATX_EMULATE_TEXTURES)
  endif()
endfunction()

find_package(Threads REQUIRED)
add_texture_programs(cuda_api cuda_api.cu)
add_texture_programs(cone_beam ${PROJECT_SOURCE_DIR}/examples/cone_beam.cu)
add_cpu_texture_program(cone_beam_full ${PROJECT_SOURCE_DIR}/examples/cone_beam.cu -DATX_FULL_TEXTURES)
add_python_test(cuda_texture quick test_cuda_texture.py)
