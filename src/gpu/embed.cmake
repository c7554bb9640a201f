# Writes the C file that defines what embedded.h declares. The assembler reads the files themselves.

function(anytex_embed output fatbins)
  set(text [=[
/* Written by embed.cmake. ccache:disable, as it cannot see the files that are read below. */
#include "gpu/embedded.h"

#if defined(_WIN32)
#define START(name) ".section .rdata,\"dr\"\n.balign 16\n.global " name "\n" name
#define END ".text"
#elif defined(__APPLE__)
#define START(name) ".pushsection __TEXT,__const\n.balign 16\n.private_extern _" name "\n_" name
#define END ".popsection"
#else
#define START(name) ".pushsection .rodata\n.balign 16\n.global " name "\n.hidden " name "\n" name
#define END ".popsection"
#endif

#define EMBED(symbol, path)                                              \
    __asm__(START(#symbol) ":\n.incbin \"" path "\"\n.byte 0\n" END); \
    extern const char symbol[]

]=])
  foreach(fatbin IN LISTS fatbins)
    get_filename_component(name ${fatbin} NAME_WE)
    string(APPEND text "EMBED(atx_embedded_${name}, \"${fatbin}\");\n")
    string(APPEND kernel_names "\"${name}\", ")
    string(APPEND kernels "atx_embedded_${name}, ")
  endforeach()
  set(count 0)
  foreach(header IN LISTS ARGN)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${header})
    string(REGEX REPLACE "^(include|src)/(.*)" "\\2" name ${name})
    string(APPEND text "EMBED(atx_embedded_header_${count}, \"${header}\");\n")
    string(APPEND names "\"${name}\", ")
    string(APPEND symbols "atx_embedded_header_${count}, ")
    math(EXPR count "${count} + 1")
  endforeach()
  string(APPEND text "const char *const atx_embedded_kernel_names[] = {${kernel_names}0};\n"
                     "const char *const atx_embedded_kernels[] = {${kernels}0};\n"
                     "const char *const atx_embedded_header_names[] = {${names}};\n"
                     "const char *const atx_embedded_headers[] = {${symbols}};\n"
                     "const int atx_embedded_header_count = ${count};\n")
  file(GENERATE OUTPUT ${output} CONTENT "${text}")
  set_source_files_properties(${output} PROPERTIES GENERATED ON OBJECT_DEPENDS "${fatbins};${ARGN}")
endfunction()
