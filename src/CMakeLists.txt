# libanytex: one set of objects, as a shared and a static library.

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

function(anytex_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE . ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE ATX_IN_LIBRARY)
  target_compile_options(${name} PRIVATE -fno-math-errno)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  set_property(DIRECTORY APPEND PROPERTY objects $<TARGET_OBJECTS:${name}>)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.c base/*.c objects/*.c ops/*.c cpu/*.c gpu/*.c opencl/*.c
     jit/*.c platform/container.c)
if(WIN32)
  list(APPEND sources platform/windows.c platform/windows_fma.c)
else()
  list(APPEND sources platform/posix.c)
endif()
anytex_add_objects(anytex_objects ${sources})
include(cpu/isa.cmake)
include(jit/bitcode.cmake)
include(glsl/glsl.cmake)

# What NVRTC and OpenCL compile kernels from, at run time.
set(public ${PROJECT_SOURCE_DIR}/include/anytex)
file(GLOB_RECURSE device_sources CONFIGURE_DEPENDS ${public}/detail/* kernels/* gpu/kernels/*
     cuda/kernels/* opencl/kernels/*)
list(FILTER device_sources EXCLUDE REGEX "\\.hpp$")
list(APPEND device_sources ${public}/constants.h ${public}/kernel.h ${public}/surface.h)

set(fatbins "")
include(cuda/cuda.cmake)
include(gpu/embed.cmake)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
anytex_embed(${embedded} "${fatbins}" ${device_sources})
target_sources(anytex_objects PRIVATE ${embedded})

get_property(objects DIRECTORY PROPERTY objects)
add_library(anytex SHARED ${objects})
add_library(anytex_static STATIC ${objects})
# The soname's number rises with any change that breaks compiled programs, such as a view's layout.
# The file's name starts with it, so that installing never replaces a library of another soname.
set(soversion 1)
set_target_properties(anytex PROPERTIES SOVERSION ${soversion}
                                        VERSION ${soversion}.${PROJECT_VERSION})
set_target_properties(anytex_static PROPERTIES OUTPUT_NAME anytex EXPORT_NAME static)
add_dependencies(anytex anytex_bitcode)
add_library(anytex::anytex ALIAS anytex)
add_library(anytex::static ALIAS anytex_static)
foreach(library anytex anytex_static)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
endforeach()

# The shared library exports the listed names, and does not link if it lacks one.
set(listed ${PROJECT_SOURCE_DIR}/abi/symbols.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${listed})
file(STRINGS ${listed} symbols)
if(WIN32)
  list(JOIN symbols "\n" lines)
  file(GENERATE OUTPUT anytex.def CONTENT "EXPORTS\n${lines}\n")
  target_sources(anytex PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/anytex.def)
  target_link_options(anytex PRIVATE -static-libgcc) # so that it needs only the system's DLLs
elseif(APPLE)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/anytex.exports)
  list(JOIN symbols "\n_" lines)
  file(CONFIGURE OUTPUT ${script} CONTENT "_@lines@\n" @ONLY)
  target_link_options(anytex PRIVATE LINKER:-exported_symbols_list,${script})
  set_target_properties(anytex PROPERTIES LINK_DEPENDS ${script})
else()
  set(script ${CMAKE_CURRENT_BINARY_DIR}/anytex.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: @symbols@; local: *; };\n" @ONLY)
  target_link_options(anytex PRIVATE LINKER:--version-script=${script},--no-undefined-version)
  set_target_properties(anytex PROPERTIES LINK_DEPENDS ${script})
endif()
