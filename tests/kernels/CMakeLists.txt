# Tests of what users compile: the kernel headers, anytex.hpp and the examples. Those labelled
# `slow` belong to `make test-all`.

function(add_kernel_test name speed)
  add_test(NAME kernels_${name} COMMAND ${ARGN})
  set_tests_properties(kernels_${name} PROPERTIES
    LABELS "kernels;${speed}"
    SKIP_RETURN_CODE 77
    ENVIRONMENT ANYTEX_BUILD=${PROJECT_BINARY_DIR})
endfunction()

function(add_kernel_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE anytex_static m)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# A test that this build cannot make is still listed, as a skip.
function(add_skipped_test name reason)
  add_kernel_test(${name} quick sh -c "echo 'skipped: ${reason}' && exit 77")
endfunction()

add_kernel_program(assertions assertions.c)
target_compile_definitions(assertions PRIVATE _POSIX_C_SOURCE=200809L)
target_compile_options(assertions PRIVATE -O0)
add_kernel_test(assertions quick assertions)

foreach(bits IN ITEMS 32 64)
  add_kernel_program(reducer_f${bits} reducer.c)
  target_compile_definitions(reducer_f${bits} PRIVATE ATX_TEST_BITS=${bits} ATX_IN_LIBRARY)
  target_compile_options(reducer_f${bits} PRIVATE -O1)
  add_kernel_test(reducer_f${bits} quick reducer_f${bits})
endforeach()

# Builds NAME.cpp for the CPU, and with nvcc and any further flags for CUDA.
function(add_accessor_tests name)
  if(CMAKE_CXX_COMPILER)
    add_kernel_program(${name}_cpu ${name}.cpp)
    target_compile_options(${name}_cpu PRIVATE ${ANYTEX_FMA_FLAGS} -O1)
    add_kernel_test(${name}_cpu quick ${name}_cpu)
  else()
    add_skipped_test(${name}_cpu "there is no C++ compiler")
  endif()

  if(ANYTEX_HAVE_CUDA)
    add_kernel_program(${name}_cuda)
    anytex_add_cuda_source(${name}_cuda ${name}.cpp --extended-lambda ${ARGN})
    add_kernel_test(${name}_cuda quick ${name}_cuda)
  else()
    add_skipped_test(${name}_cuda "the build has no CUDA")
  endif()
endfunction()

add_accessor_tests(accessors -Xptxas=-warn-lmem-usage)
add_accessor_tests(filter_accessors)

if(CMAKE_CXX_COMPILER)
  foreach(name IN ITEMS accessor_forms handles)
    add_kernel_program(${name} ${name}.cpp)
    target_compile_options(${name} PRIVATE ${ANYTEX_FMA_FLAGS} -O1)
    add_kernel_test(${name} quick ${name})
  endforeach()
endif()

# add_python_test(NAME SPEED FILE [SELECTION])
function(add_python_test name speed file)
  if(ANYTEX_LACKS_PYTEST)
    add_skipped_test(${name} "Python lacks NumPy or pytest, which make test installs")
    return()
  endif()
  add_kernel_test(${name} ${speed} ${ANYTEX_PYTEST}
                  ${CMAKE_CURRENT_SOURCE_DIR}/${file} "-k= ${ARGN}"
                  --basetemp=${CMAKE_CURRENT_BINARY_DIR}/tmp-${name})
endfunction()

if(CMAKE_CXX_COMPILER)
  include(cuda_texture.cmake)
endif()

if(ANYTEX_CLI)
  add_python_test(sine_warp_opencl quick test_examples.py "sine_warp and opencl")
  foreach(device IN ITEMS cpu cuda)
    add_python_test(sine_warp_${device} quick test_examples.py "sine_warp and ${device}")
    add_python_test(oscillators_${device} quick test_examples.py "oscillators and ${device}")
    if(CMAKE_CXX_COMPILER)
      add_python_test(particles_${device} quick test_examples.py "particles and ${device}")
    else()
      add_skipped_test(particles_${device} "there is no C++ compiler")
    endif()
  endforeach()
endif()

# Other programs and compilers cannot load or link a sanitized library.
if(NOT ANYTEX_SANITIZE)
  add_python_test(cupy quick test_cupy.py)
  add_python_test(manual slow test_manual.py)
  include(compilers.cmake)
  include(hygiene.cmake)
endif()
