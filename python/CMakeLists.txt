# The Python package: one extension for Python 3.11 and later.

if(ANYTEX_TEST_PYTHON AND IS_ABSOLUTE ${ANYTEX_TEST_PYTHON})
  set(Python_EXECUTABLE ${ANYTEX_TEST_PYTHON})
endif()
find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND AND SKBUILD)
  message(FATAL_ERROR "Anytex needs Python 3.11 or later with its headers (python3-dev on Debian)")
elseif(NOT Python_FOUND)
  message(STATUS "Anytex: building without the Python package, which needs Python 3.11 and its headers")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS extension/*.c)
add_library(anytex_python MODULE ${sources})
target_link_libraries(anytex_python PRIVATE anytex::bundled)
add_dependencies(anytex_python anytex_bitcode)

if(Python_SOABI MATCHES "^cpython-[0-9]+t")
  set(suffix .${Python_SOABI}.so) # a free-threaded Python has no stable ABI
else()
  set(suffix .abi3.so)
  target_compile_definitions(anytex_python PRIVATE Py_LIMITED_API=0x030B0000)
endif()
if(WIN32) # Python::Module would tie it to one version's DLL
  set(suffix .pyd)
  target_include_directories(anytex_python SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
  target_link_directories(anytex_python PRIVATE ${Python_LIBRARY_DIRS})
  target_link_libraries(anytex_python PRIVATE -static python3 winpthread)
else()
  target_link_libraries(anytex_python PRIVATE Python::Module)
endif()
set(package ${PROJECT_BINARY_DIR}/site/anytex)
set_target_properties(anytex_python PROPERTIES
  OUTPUT_NAME _core PREFIX "" SUFFIX ${suffix} C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${package})

if(in_wheel)
  anytex_install_in_wheel(anytex_python .)
  install(FILES anytex_command.py DESTINATION . COMPONENT wheel)
  return()
endif()
if(NOT APPLE)
  target_link_options(anytex_python PRIVATE LINKER:--exclude-libs,ALL)
endif()

# With <build>/site on PYTHONPATH, the package runs from its source.
file(GLOB modules CONFIGURE_DEPENDS anytex/*.py)
file(MAKE_DIRECTORY ${package})
foreach(path IN LISTS modules ITEMS ${PROJECT_SOURCE_DIR}/include ${ANYTEX_BITCODE_FILES})
  get_filename_component(name ${path} NAME)
  file(CREATE_LINK ${path} ${package}/${name} SYMBOLIC)
endforeach()

if(ANYTEX_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/python tests)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/frameworks frameworks)
endif()
