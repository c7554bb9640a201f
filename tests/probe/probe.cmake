# probe.c and filters.c stand for users' kernels. Each is built in each way that a user might build it.

function(add_host_probe source way)
  add_library(${source}_${way} OBJECT probe/${source}.c)
  target_compile_definitions(${source}_${way} PRIVATE PROBE=${source}_${way})
  target_compile_options(${source}_${way} PRIVATE ${ARGN})
  if(ANYTEX_SANITIZE) # GCC would take over ten minutes to instrument every inlined form
    target_compile_options(${source}_${way} PRIVATE -O0)
  endif()
  if(MINGW AND source STREQUAL filters) # its GCC 12 cannot see that a stencil's shares are set for every tap that is read
    target_compile_options(${source}_${way} PRIVATE -Wno-maybe-uninitialized)
  endif()
  target_link_libraries(${source}_${way} PRIVATE anytex_static)
  target_link_libraries(anytex_conformance PRIVATE ${source}_${way})
endfunction()

foreach(source IN ITEMS probe filters)
  add_host_probe(${source} plain)
  add_host_probe(${source} fused ${ANYTEX_FMA_FLAGS} -ffp-contract=fast)

  # OpenCL and nvcc build it as one text, at run time.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS probe/${source}.c)
  file(READ probe/${source}.c text)
  foreach(header IN ITEMS frame.h probe.h)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS probe/${header})
    file(READ probe/${header} included)
    string(REPLACE "#include \"${header}\"" "${included}" text "${text}")
  endforeach()
  file(WRITE ${PROJECT_BINARY_DIR}/suite/${source}.cl "${text}")
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/suite/include SYMBOLIC)
