# Running pytest under CTest, with the packages of tests/requirements.txt.

set(ANYTEX_TEST_PYTHON python3 CACHE STRING "A Python with the packages that the tests need")
# Python imports from the working folder, so a folder for --basetemp must not have a module's name.
set(ANYTEX_PYTEST ${ANYTEX_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider)

execute_process(COMMAND ${ANYTEX_TEST_PYTHON} -c "import numpy, pytest"
                RESULT_VARIABLE ANYTEX_LACKS_PYTEST OUTPUT_QUIET ERROR_QUIET)

# anytex_add_pytest_files(PREFIX IMPORTS ENVIRONMENT...) makes a test of each test_NAME.py here,
# named PREFIX_NAME and labelled PREFIX. They are disabled unless Python has IMPORTS, which one
# that was named by its path must have.
function(anytex_add_pytest_files prefix imports)
  execute_process(COMMAND ${ANYTEX_TEST_PYTHON} -c "import pytest, ${imports}"
                  RESULT_VARIABLE lacks_packages OUTPUT_QUIET ERROR_VARIABLE complaint)
  if(lacks_packages AND IS_ABSOLUTE ${ANYTEX_TEST_PYTHON})
    message(FATAL_ERROR "ANYTEX_TEST_PYTHON cannot run the ${prefix} tests:\n${complaint}")
  elseif(lacks_packages)
    message(STATUS "Anytex: the ${prefix} tests are disabled; `make test` installs what they need")
  endif()
  file(GLOB files CONFIGURE_DEPENDS test_*.py)
  foreach(file IN LISTS files)
    get_filename_component(name ${file} NAME_WE)
    string(REGEX REPLACE "^test_" "${prefix}_" name ${name})
    add_test(NAME ${name}
             COMMAND ${ANYTEX_PYTEST} ${file} --basetemp=${CMAKE_CURRENT_BINARY_DIR}/tmp-${name})
    set_tests_properties(${name} PROPERTIES
      LABELS ${prefix}
      SKIP_RETURN_CODE 5 # pytest's status when a whole file is skipped
      ENVIRONMENT "${ARGN}")
    if(lacks_packages)
      set_tests_properties(${name} PROPERTIES DISABLED ON)
    endif()
  endforeach()
endfunction()
