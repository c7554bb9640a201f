# The headers under each compiler that they serve. A test finds its compiler when it runs.

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(include -I${PROJECT_SOURCE_DIR}/include)
set(strict -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Werror)

set(gcc gcc -x c -std=c11 ${include})
set(clang clang -x c -std=c11 ${include})
set(g++ g++ -x c++ -std=c++17 ${include})
set(clang++ clang++ -x c++ -std=c++17 ${include})
set(hipcc hipcc -x hip -std=c++17 --offload-arch=gfx90a ${include})
set(nvcc nvcc)
set(nvrtc nvrtc)
if(ANYTEX_HAVE_CUDA)
  set(nvcc ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
if(TARGET CUDA::nvrtc)
  add_executable(nvrtc rtc.c)
  target_link_libraries(nvrtc PRIVATE CUDA::nvrtc)
  set_target_properties(nvrtc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  set(nvrtc $<TARGET_FILE:nvrtc>)
endif()
list(APPEND nvcc -x cu -std=c++17 ${include})
list(APPEND nvrtc -std=c++17 ${include})

# add_trial(NAME SPEED ARGUMENTS OF try-compiler...)
function(add_trial name speed)
  add_kernel_test(${name} ${speed} ${here}/try-compiler ${ARGN})
endfunction()

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/anytex/*.h)
add_kernel_test(every_call_is_made quick ${here}/check-coverage ${here}/every_call.c ${headers})

# ---- The host's compilers: parsed at once, and in the slow tests built and run ----

add_library(kernel_judge STATIC judge.c)
target_link_libraries(kernel_judge PRIVATE anytex_static)
set(judge -x none $<TARGET_FILE:kernel_judge> $<TARGET_FILE:anytex_static> -pthread -ldl -lm)

function(add_host_trials compiler plain_level fma_level)
  set(command ${${compiler}} ${strict} ${here}/every_call.c)
  add_trial(${compiler}_parses quick accepts - ${command} ${ANYTEX_FMA_FLAGS} -fsyntax-only)
  add_trial(${compiler}_${plain_level} slow runs - ${command} -${plain_level} ${judge})
  add_trial(${compiler}_${fma_level}_fma slow runs fma ${command} -${fma_level} ${ANYTEX_FMA_FLAGS}
            -ffp-contract=fast ${judge})
endfunction()

# A compiler's two languages share its optimiser, so between them they take each of the four ways.
add_host_trials(gcc O0 O2)
add_host_trials(g++ O2 O0)
add_host_trials(clang O2 O0)
add_host_trials(clang++ O0 O2)

set(pedantic -Wold-style-cast -Wzero-as-null-pointer-constant -Wcast-qual -Wcast-align -Wundef)
foreach(compiler IN ITEMS g++ clang++)
  add_trial(${compiler}_parses_handles slow accepts - ${${compiler}} ${strict} ${pedantic}
            -fsyntax-only ${here}/accessors.cpp ${here}/filter_accessors.cpp
            ${here}/accessor_forms.cpp ${here}/handles.cpp ${here}/cuda_api.cu)
endforeach()

# ---- GPU compilers, through to machine code ----

add_trial(nvcc slow emits every_call_kernel ${nvcc} -Werror=all-warnings
          -Xcompiler=-Wall,-Wextra,-Werror -arch=sm_80 -DONLY_RANK=3 -c ${here}/every_call.c)
add_trial(nvcc_forms slow runs - ${nvcc} --extended-lambda -arch=sm_80 ${here}/accessor_forms.cpp
          -L$<TARGET_FILE_DIR:anytex> -lanytex -Xlinker=-rpath=$<TARGET_FILE_DIR:anytex>)
# NVRTC differs from nvcc in its front end, so it leaves out the optimiser where it can.
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.9)
  add_trial(nvrtc quick accepts - ${nvrtc} -arch=sm_80 -Ofc=max ${here}/every_call.c)
else()
  add_trial(nvrtc slow accepts - ${nvrtc} -arch=sm_80 ${here}/every_call.c)
endif()
add_trial(nvrtc_emulates_textures quick accepts - ${nvrtc} -arch=sm_80 ${here}/rtc_texture.cu)
# A kernel's descriptor, NAME.kd, exists only in an AMD code object.
add_trial(hipcc slow emits every_call_kernel.kd ${hipcc} ${strict} -O2 -DONLY_RANK=2 -c
          ${here}/every_call.c)

# ---- What must not compile ----

add_trial(gcc_refuses quick refuses ${here}/refused.c ${gcc} -fsyntax-only)
add_trial(clang_refuses quick refuses ${here}/refused.c ${clang} -fsyntax-only)
add_trial(g++_refuses quick refuses ${here}/refused.c ${g++} -fsyntax-only)
add_trial(nvcc_refuses slow refuses ${here}/refused.c ${nvcc} -ptx)
add_trial(nvrtc_refuses quick refuses ${here}/refused.c ${nvrtc})

add_trial(g++_refuses_in_kernel quick refuses ${here}/refused_in_kernel.cpp ${g++} -fsyntax-only)
add_trial(clang++_refuses_in_kernel slow refuses ${here}/refused_in_kernel.cpp ${clang++}
          -fsyntax-only)
add_trial(nvcc_refuses_in_kernel slow refuses ${here}/refused_in_kernel.cpp ${nvcc} -ptx)
add_trial(nvrtc_refuses_in_kernel quick refuses ${here}/refused_in_kernel.cpp ${nvrtc})
add_trial(g++_refuses_texture_calls slow refuses ${here}/refused_textures.cu ${g++} -fsyntax-only)
add_trial(nvcc_refuses_texture_calls slow refuses ${here}/refused_textures.cu ${nvcc} -ptx)
add_trial(g++_refuses_on_host slow refuses ${here}/refused_on_host.cpp ${g++} -fsyntax-only)
