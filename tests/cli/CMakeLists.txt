# Runs the command's tests, one CTest test for each file. They need the packages in
# requirements.txt, which `make test` installs.

set(ANYTEX_TEST_PYTHON python3 CACHE STRING "A Python with the packages that tests/cli needs")
execute_process(COMMAND ${ANYTEX_TEST_PYTHON} -c "import nibabel, nrrd, PIL, png, pytest, SimpleITK, tifffile"
                RESULT_VARIABLE lacks_packages OUTPUT_QUIET ERROR_QUIET)
if(lacks_packages)
  message(STATUS "Anytex: the command's tests are disabled; `make test` installs what they need")
endif()

list(JOIN ANYTEX_LIBRARIES "," libraries)
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  get_filename_component(name ${file} NAME_WE)
  string(REGEX REPLACE "^test_" "cli_" name ${name})
  add_test(NAME ${name}
           COMMAND ${ANYTEX_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${file}
                   --basetemp=${CMAKE_CURRENT_BINARY_DIR}/${name})
  set_tests_properties(${name} PROPERTIES
    LABELS cli
    SKIP_RETURN_CODE 5 # pytest's status when a whole file is skipped
    ENVIRONMENT "ANYTEX_BIN=$<TARGET_FILE_DIR:anytex_cli>;ANYTEX_LIBRARIES=${libraries}")
  if(lacks_packages)
    set_tests_properties(${name} PROPERTIES DISABLED ON)
  endif()
endforeach()
