# The anytex command, the program behind `make demo`, and the file formats that they share.

file(GLOB sources CONFIGURE_DEPENDS base/*.c io/*.c io/*/*.c)
add_library(anytex_files STATIC ${sources})
target_include_directories(anytex_files PUBLIC .)
target_compile_definitions(anytex_files PUBLIC _XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64
                                               $<$<PLATFORM_ID:Darwin>:_DARWIN_C_SOURCE>)
find_package(Iconv REQUIRED)
target_link_libraries(anytex_files PUBLIC anytex::bundled m PRIVATE Iconv::Iconv)
include(io/libraries.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.c job/*.c usage/*.c selftest/*.c)
add_executable(anytex_cli ${sources})
set_target_properties(anytex_cli PROPERTIES OUTPUT_NAME anytex)
target_link_libraries(anytex_cli PRIVATE anytex_files anytex_render)
if(in_wheel)
  # The shared library does not export this.
  target_sources(anytex_files PRIVATE ${PROJECT_SOURCE_DIR}/src/platform/container.c)
  anytex_install_in_wheel(anytex_cli bin)
  return()
endif()
install(TARGETS anytex_cli)

add_executable(anytex_demo demo/demo.c demo/scene.c)
set_target_properties(anytex_demo PROPERTIES OUTPUT_NAME anytex-demo)
target_link_libraries(anytex_demo PRIVATE anytex_files)

# add_printed_file(FILE DESTINATION NAME ARGUMENT...): the command prints its own man page and
# completion scripts.
function(add_printed_file file destination name)
  add_custom_command(TARGET anytex_cli POST_BUILD COMMAND anytex_cli ${ARGN} > ${file})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${destination} RENAME ${name})
endfunction()
if(NOT CMAKE_CROSSCOMPILING)
  add_printed_file(anytex.1 ${CMAKE_INSTALL_MANDIR}/man1 anytex.1 manual)
  add_printed_file(anytex.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions anytex
                   completion bash)
  add_printed_file(anytex.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d anytex.fish
                   completion fish)
endif()

add_subdirectory(${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/examples)
if(ANYTEX_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/cli tests)
endif()
