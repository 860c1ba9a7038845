cmake_minimum_required(VERSION 3.25)
project(Adjoin VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19/lib/cmake/llvm)
find_library(CLANG_CPP clang-cpp REQUIRED HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)

add_library(adjoin_warnings INTERFACE)
target_compile_options(adjoin_warnings INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Werror)

add_subdirectory(src)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
