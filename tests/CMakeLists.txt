# The conformance suite. It needs only the library and cmocka, and <build>/suite holds all that it
# takes to run it on another machine.

if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(kernels)
  add_subdirectory(texture_unit)
  add_subdirectory(layers)
  add_subdirectory(julia)
endif()

# The suite links the static library, so this shows that the DLL loads and works.
if(WIN32)
  add_executable(with_dll ${PROJECT_SOURCE_DIR}/examples/minimal.c)
  target_link_libraries(with_dll PRIVATE anytex)
  add_test(NAME dll COMMAND with_dll)
  set_tests_properties(dll PROPERTIES PASS_REGULAR_EXPRESSION "^25\r?\n$")
endif()

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
if(WIN32)
  find_library(CMOCKA_LIBRARY cmocka-static)
else()
  find_library(CMOCKA_LIBRARY cmocka)
endif()
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  message(STATUS "Anytex: building without the conformance suite, as cmocka was not found")
  return()
endif()
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS oracle/*.c suite/*.c support/*.c)
set(wrapped malloc calloc realloc strdup free atx_bind)
if(WIN32)
  list(FILTER sources EXCLUDE REGEX system_posix)
  list(APPEND wrapped __imp__aligned_malloc __imp__aligned_free __imp__beginthreadex)
else()
  list(FILTER sources EXCLUDE REGEX system_windows)
  list(APPEND wrapped posix_memalign pthread_create atx_container_limits_under)
endif()
add_executable(anytex_conformance main.c ${sources})
target_include_directories(anytex_conformance PRIVATE .)
target_include_directories(anytex_conformance SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})
target_compile_definitions(anytex_conformance PRIVATE _GNU_SOURCE)
target_link_libraries(anytex_conformance PRIVATE anytex_static ${CMOCKA_LIBRARY} Threads::Threads
                                                 ${CMAKE_DL_LIBS} m)
if(WIN32)
  target_link_libraries(anytex_conformance PRIVATE -static winpthread quadmath)
endif()
foreach(function IN LISTS wrapped)
  target_link_options(anytex_conformance PRIVATE LINKER:--wrap=${function})
endforeach()
set_target_properties(anytex_conformance PROPERTIES
  OUTPUT_NAME anytex-conformance
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/suite
  BUILD_RPATH $ORIGIN)
if(CMOCKA_LIBRARY MATCHES "\\.so$")
  add_custom_command(TARGET anytex_conformance POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy ${CMOCKA_LIBRARY} ${PROJECT_BINARY_DIR}/suite/libcmocka.so.0)
endif()

find_package(OpenCL)
target_compile_definitions(anytex_conformance PRIVATE TESTS_HAVE_OPENCL=$<BOOL:${OpenCL_FOUND}>)
if(OpenCL_FOUND)
  target_link_libraries(anytex_conformance PRIVATE OpenCL::OpenCL)
endif()

include(probe/probe.cmake)

set(emulated OFF)
if(CMAKE_CROSSCOMPILING_EMULATOR MATCHES qemu) # Wine runs the code itself, at full speed
  set(emulated ON)
endif()

# Under the sanitizers or an emulator the suite is many times slower, so it takes fewer random cases.
set(thinning 1)
if(ANYTEX_SANITIZE MATCHES thread)
  set(thinning 16)
  set(left_out -a_huge_*)
elseif(ANYTEX_SANITIZE)
  set(thinning 8)
  set(left_out -a_huge_owned_*)
elseif(emulated)
  set(thinning 16)
  set(left_out -large_* -hundreds_of_* -cubic_rotations_* -table_warps_*
               -a_huge_owned_* -affine_warps_of_volumes_*)
  # QEMU 7.2 fails an assertion of its own when the child of a threaded process starts a thread.
  list(APPEND left_out -a_cpu_device_survives_fork)
endif()

function(add_conformance name labels)
  add_test(NAME conformance_${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # One test asks for more memory than there is, which a sanitizer would otherwise stop.
  set(lenient allocator_may_return_null=1)
  set_tests_properties(conformance_${name} PROPERTIES
    LABELS "conformance;${labels}"
    SKIP_RETURN_CODE 77
    ENVIRONMENT "ASAN_OPTIONS=${lenient};TSAN_OPTIONS=${lenient};ANYTEX_TEST_THINNING=${thinning}")
endfunction()

set(suite ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:anytex_conformance>)
foreach(target IN ITEMS scalar avx2 avx512 neon cuda)
  add_conformance(${target} quick ${suite} ${target} -a_full_card_* ${left_out})
endforeach()
add_conformance(cuda_full_card quick ${suite} cuda a_full_card_*)
set_tests_properties(conformance_cuda_full_card PROPERTIES RUN_SERIAL ON)

add_subdirectory(mock)
if(ANYTEX_HAVE_CUDA)
  set(with_mock ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=$<TARGET_FILE_DIR:cuda_mock>
                    ANYTEX_REQUIRE=cuda)
  add_conformance(cuda_book_keeping quick ${with_mock} ${suite} cuda any_allocation_*
                  a_full_card_* auto_does_not_* no_call_destroys_* no_copy_is_made_* a_forked_*
                  common_calls_launch_*)
endif()

# An emulator takes minutes, so it has two halves that can run at once.
if(emulated)
  add_conformance(emulated_1 quick ${suite} neon [a-e]* -a_full_card_* ${left_out})
  add_conformance(emulated_2 quick ${suite} neon -[a-e]* ${left_out})
endif()

# ThreadSanitizer is slower still, and does not let the child of a threaded process start threads.
if(ANYTEX_SANITIZE MATCHES thread)
  add_conformance(threads_1 quick ${suite} avx2 [a-f]* ${left_out} -a_cpu_device_survives_fork)
  add_conformance(threads_2 quick ${suite} avx2 -[a-f]*)
endif()

# PoCL takes seconds over each program, so most of this target is left to `make test-all`.
# The sanitizers' run, which hides the drivers, gets them back for this part.
if(ANYTEX_SANITIZE)
  set(with_drivers env -u OCL_ICD_VENDORS LSAN_OPTIONS=detect_leaks=0)
endif()
add_conformance(opencl_interop quick ${with_drivers} ${suite} opencl opencl_[bcr]* opencl_works*
                *_released_* *_sees_an_update border_blends* a_forked_*)
add_conformance(opencl slow env ANYTEX_TEST_THINNING=8 ${suite} opencl -opencl_*)
add_conformance(opencl_programs slow ${suite} opencl opencl_[fsu]* opencl_without*)
add_conformance(oclgrind slow ${CMAKE_CURRENT_SOURCE_DIR}/under-oclgrind ${suite})
