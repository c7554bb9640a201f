# The layout of a wheel. The package's folder holds one shared library, which the extension and the
# command both load.

add_library(anytex::bundled ALIAS anytex)

# With a name of its own, it cannot be mistaken for an installed library of another version. It has
# no number, as a wheel cannot hold the links that go with one.
set_target_properties(anytex PROPERTIES OUTPUT_NAME anytex-wheel)
set_property(TARGET anytex PROPERTY VERSION)
set_property(TARGET anytex PROPERTY SOVERSION)

# anytex_install_in_wheel(TARGET FOLDER), where FOLDER is `.` or one inside the package.
function(anytex_install_in_wheel target folder)
  set(origin $ORIGIN)
  if(APPLE)
    set(origin @loader_path)
  endif()
  if(NOT folder STREQUAL .)
    string(APPEND origin /..)
  endif()
  set_target_properties(${target} PROPERTIES INSTALL_RPATH ${origin})
  install(TARGETS ${target} LIBRARY DESTINATION anytex/${folder} COMPONENT wheel
                            RUNTIME DESTINATION anytex/${folder} COMPONENT wheel)
endfunction()

anytex_install_in_wheel(anytex .)
install(DIRECTORY include DESTINATION anytex COMPONENT wheel)
install(FILES ${ANYTEX_BITCODE_FILES} DESTINATION anytex COMPONENT wheel)
