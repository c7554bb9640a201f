# C++, for the examples and tests of anytex/anytex.hpp. The library does not need it.

include(CheckLanguage)
if(NOT CMAKE_CROSSCOMPILING) # it would find the host's compiler
  check_language(CXX)
endif()
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  set(CMAKE_CXX_STANDARD 17)
  set(CMAKE_CXX_STANDARD_REQUIRED ON)
  set(CMAKE_CXX_EXTENSIONS OFF)
else()
  # Forgetting the answer lets a later run find a compiler that was installed since.
  unset(CMAKE_CXX_COMPILER CACHE)
  message(STATUS "Anytex: building without the C++ examples and tests, as there is no C++ compiler")
endif()
