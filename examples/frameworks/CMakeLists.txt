# Builds the ray caster for one framework, against an installed Anytex:
#     cmake -S . -B build -DFRAMEWORK=kokkos -DCMAKE_PREFIX_PATH="ANYTEX;KOKKOS"
cmake_minimum_required(VERSION 3.25)
project(rays CXX)

set(FRAMEWORK cpu CACHE STRING "cpu, kokkos, alpaka or sycl")
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
find_package(anytex REQUIRED)

# The host's code gives a GPU's bits if it has FMA, and fuses only where it is told to.
set(exact -ffp-contract=off)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND exact -mavx2 -mfma)
endif()

if(FRAMEWORK STREQUAL alpaka)
  option(alpaka_ACC_CPU_B_SEQ_T_SEQ_ENABLE "For when no other accelerator is enabled" ON)
  find_package(alpaka REQUIRED)
  if(alpaka_VERSION VERSION_LESS 3)
    alpaka_add_executable(rays rays_alpaka.cpp)
  else()
    add_executable(rays rays_alpaka3.cpp)
  endif()
  target_link_libraries(rays PUBLIC alpaka::alpaka)
  if(COMMAND alpaka_finalize)
    alpaka_finalize(rays)
  endif()
else()
  add_executable(rays rays_${FRAMEWORK}.cpp)
endif()

if(FRAMEWORK STREQUAL kokkos)
  find_package(Kokkos REQUIRED)
  target_link_libraries(rays PUBLIC Kokkos::kokkos)
elseif(FRAMEWORK STREQUAL sycl)
  set(exact -fp-model=precise -ffp-contract=off)
  target_compile_options(rays PRIVATE -fsycl)
  target_link_options(rays PRIVATE -fsycl)
endif()

target_link_libraries(rays PUBLIC anytex::anytex)
target_compile_options(rays PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${exact}>")
