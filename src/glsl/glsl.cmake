# The generator of GLSL, with its template as a list of bytes.

set(template ${CMAKE_CURRENT_LIST_DIR}/template.glsl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${template})
file(READ ${template} bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
string(REPLACE "0x0d," "" bytes ${bytes})
file(CONFIGURE OUTPUT glsl/template_bytes.inc CONTENT "@bytes@\n" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
anytex_add_objects(anytex_glsl ${sources})
target_include_directories(anytex_glsl PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
