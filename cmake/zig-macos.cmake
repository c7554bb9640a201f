# Cross-compiles for macOS on 64-bit Arm with Zig, which has that system's C headers and a linker
# for it. PyPI's ziglang and LLVM's tools must be on the path.

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 20) # macOS 11, the first for Arm
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER python-zig cc --target=aarch64-macos.11.0)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)

find_program(CMAKE_AR llvm-ar REQUIRED)
file(REAL_PATH ${CMAKE_AR} llvm_tools)
get_filename_component(llvm_tools ${llvm_tools} DIRECTORY)
find_program(CMAKE_RANLIB llvm-ranlib HINTS ${llvm_tools} REQUIRED)
find_program(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool HINTS ${llvm_tools} REQUIRED)
