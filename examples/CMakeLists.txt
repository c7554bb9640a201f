# The program behind `make demo`.

add_executable(anytex_demo demo.c scene.c)
set_target_properties(anytex_demo PROPERTIES OUTPUT_NAME anytex-demo)
target_link_libraries(anytex_demo PRIVATE anytex_files)
