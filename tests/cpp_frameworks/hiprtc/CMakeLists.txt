# hipRTC as a command, if it is found.
cmake_minimum_required(VERSION 3.20)
project(hiprtc C)

find_path(HIPRTC_INCLUDE_DIR hip/hiprtc.h)
find_library(HIPRTC_LIBRARY hiprtc)
if(HIPRTC_INCLUDE_DIR AND HIPRTC_LIBRARY)
  add_executable(hiprtc ../../kernels/rtc.c)
  target_compile_definitions(hiprtc PRIVATE HIPRTC __HIP_PLATFORM_AMD__)
  target_include_directories(hiprtc PRIVATE ${HIPRTC_INCLUDE_DIR})
  target_link_libraries(hiprtc PRIVATE ${HIPRTC_LIBRARY})
endif()
