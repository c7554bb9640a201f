# The anytex command, and the file formats that it shares with the demo.

option(ANYTEX_PNG "Read and write PNG, if libpng is found" ON)
if(ANYTEX_PNG)
  find_package(PNG 1.6)
endif()
find_package(Iconv REQUIRED)

add_library(anytex_files STATIC report.c grid.c io/file.c io/format.c io/csv.c io/npy.c io/png.c)
target_include_directories(anytex_files PUBLIC .)
target_compile_definitions(anytex_files PUBLIC _XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64
                                               ANYTEX_HAVE_PNG=$<BOOL:${PNG_FOUND}>)
# The static library lets the binary be copied to another machine alone.
target_link_libraries(anytex_files PUBLIC anytex_static m PRIVATE Iconv::Iconv)
if(PNG_FOUND)
  target_link_libraries(anytex_files PRIVATE PNG::PNG)
else()
  message(STATUS "Anytex: building without libpng, so the command takes .npy files only")
endif()

add_executable(anytex_cli main.c options.c source.c coords.c knots.c points.c
                          meaning.c unit.c alpha.c result.c
                          warp.c resize.c sample.c render.c devices.c selftest.c
                          selftest/trial.c selftest/numbers.c selftest/run.c
                          selftest/reference.c selftest/promise.c)
set_target_properties(anytex_cli PROPERTIES OUTPUT_NAME anytex)
target_link_libraries(anytex_cli PRIVATE anytex_files anytex_render)
install(TARGETS anytex_cli)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/examples)
if(ANYTEX_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/cli tests)
endif()
