# Holds the precision texture-unit to recordings of an H100, and to the card if there is one. Python
# loads the library, which a sanitizer's build does not allow.

set(ANYTEX_TEST_PYTHON python3 CACHE STRING "A Python with the packages that tests/cli needs")
execute_process(COMMAND ${ANYTEX_TEST_PYTHON} -c "import numpy, pytest"
                RESULT_VARIABLE lacks_packages OUTPUT_QUIET ERROR_QUIET)

add_test(NAME texture_unit_bits
         COMMAND ${ANYTEX_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
                 ${CMAKE_CURRENT_SOURCE_DIR}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(texture_unit_bits PROPERTIES ENVIRONMENT ANYTEX_BUILD=${PROJECT_BINARY_DIR})
if(lacks_packages OR ANYTEX_SANITIZE)
  set_tests_properties(texture_unit_bits PROPERTIES DISABLED ON)
endif()
