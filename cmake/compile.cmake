# How compilers are run: through ccache where there is one, and nvcc with dependency files.

if(top_level)
  find_program(ANYTEX_CCACHE ccache DOC "The ccache that compilers run through, or OFF")
endif()
foreach(language IN ITEMS C CXX)
  if(ANYTEX_CCACHE AND NOT CMAKE_${language}_COMPILER_LAUNCHER)
    set(CMAKE_${language}_COMPILER_LAUNCHER ${ANYTEX_CCACHE})
  endif()
endforeach()

set(ANYTEX_NVCC_FLAGS "" CACHE STRING "A list of further flags for nvcc")

# anytex_nvcc(OUTPUT SOURCE PHASE [FLAGS...]) compiles SOURCE as CUDA, whatever its name. PHASE is
# -c, -fatbin or -ptx.
function(anytex_nvcc output source phase)
  get_filename_component(source ${source} ABSOLUTE)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
  set(nvcc ${CUDAToolkit_NVCC_EXECUTABLE})
  if(ANYTEX_CCACHE)
    # ccache goes by the dependency file, as nvcc's preprocessor shows one architecture only. It
    # keeps only what is compiled with -c, which nvcc ignores beside another phase.
    set(nvcc ${CMAKE_COMMAND} -E env CCACHE_DEPEND=1 ${ANYTEX_CCACHE} ${nvcc} -c)
    list(REMOVE_ITEM phase -c)
  endif()
  add_custom_command(OUTPUT ${output} VERBATIM COMMAND_EXPAND_LISTS
    COMMAND ${nvcc} ${phase} -x cu -std=c++17 -I${PROJECT_SOURCE_DIR}/include ${ARGN}
            ${ANYTEX_NVCC_FLAGS} "$<$<BOOL:${ANYTEX_WERROR}>:-Werror=all-warnings>"
            -MD -MF ${output}.d ${source} -o ${output}
    DEPENDS ${source}
    DEPFILE ${output}.d
    COMMENT "Compiling ${name} as CUDA")
endfunction()
