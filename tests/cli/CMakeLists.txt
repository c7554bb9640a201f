# The command's tests.

list(JOIN ANYTEX_LIBRARIES "," libraries)
anytex_add_pytest_files(cli "nibabel, nrrd, PIL, png, SimpleITK, tifffile"
                        ANYTEX_BIN=$<TARGET_FILE_DIR:anytex_cli> ANYTEX_LIBRARIES=${libraries})
