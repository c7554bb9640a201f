# A stranger's project. With ANYTEX_SOURCE it builds that source, and else finds an installed copy.

cmake_minimum_required(VERSION 3.20)
project(stranger C)

if(ANYTEX_SOURCE)
  include(FetchContent)
  FetchContent_Declare(anytex SOURCE_DIR ${ANYTEX_SOURCE})
  FetchContent_MakeAvailable(anytex)
else()
  find_package(anytex 0.1 REQUIRED)
endif()

add_executable(shared minimal.c)
target_link_libraries(shared PRIVATE anytex::anytex)
add_executable(static minimal.c)
target_link_libraries(static PRIVATE anytex::static)
