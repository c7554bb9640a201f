# The headers beside other people's code and flags. compilers.cmake comes first.

add_kernel_test(leaks_no_macro quick ${here}/check-macros ${PROJECT_SOURCE_DIR}/include)

# <windows.h> defines near, far, small, min and max.
add_trial(after_windows_h slow accepts - x86_64-w64-mingw32-gcc -std=c11 ${include} ${strict}
          -include windows.h -include anytex/anytex.h -include anytex/kernel.h
          -fsyntax-only -x c /dev/null)

# The script includes the C headers of the host, and every_call.c has kernel.h and anytex.hpp.
foreach(compiler IN ITEMS clang clang++)
  add_kernel_test(${compiler}_as_msvc slow ${here}/as-msvc ${PROJECT_SOURCE_DIR}/include
                  ${here}/every_call.c ${${compiler}} ${strict})
endforeach()

# These flags set no macro, and are the defaults of Intel's compiler.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_trial(clang_reordering slow runs fma ${clang} -O2 ${ANYTEX_FMA_FLAGS}
            -funsafe-math-optimizations ${here}/every_call.c ${judge})
endif()

foreach(compiler IN ITEMS gcc clang g++)
  add_trial(${compiler}_emits_nothing_unused quick emits-nothing - ${${compiler}} -O0
            -include anytex/kernel.h /dev/null)
endforeach()

# ---- With no C library ----

set(bare ${clang} ${strict} -ffreestanding -nostdlibinc)
set(nvptx --target=nvptx64 -march=sm_80)
add_trial(freestanding_parses quick accepts - ${bare} -fsyntax-only ${here}/every_call.c)
add_trial(freestanding_links quick needs-nothing - ${bare} -O2 -c ${here}/freestanding.c)
add_trial(freestanding_links_fma quick needs-nothing - ${bare} -O2 ${ANYTEX_FMA_FLAGS} -c
          ${here}/freestanding.c)
add_trial(freestanding_runs slow runs - ${bare} -O1 ${here}/every_call.c ${judge})
add_trial(nvptx64_parses quick accepts - ${bare} ${nvptx} -fsyntax-only ${here}/every_call.c)
add_trial(nvptx64_links slow needs-nothing - ${bare} ${nvptx} -O2 -S ${here}/freestanding.c)
add_trial(nvptx64 slow needs-nothing - ${bare} ${nvptx} -O2 -S -DONLY_RANK=2 ${here}/every_call.c)
