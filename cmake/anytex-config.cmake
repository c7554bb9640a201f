# Gives anytex::anytex, the shared library, and anytex::static.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/anytex-targets.cmake)
