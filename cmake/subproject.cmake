# Inside another project, the executable gets a build of its own. That project's compiler may be too old for it, or
# make code for another machine.
include(ExternalProject)

set(ADJOIN_EXECUTABLE "" CACHE FILEPATH "An adjoin to use, in place of building one")
set(ADJOIN_BUILD_FLAGS "-O1" CACHE STRING "Flags for building adjoin itself")

add_executable(Adjoin::adjoin IMPORTED GLOBAL)
if(ADJOIN_EXECUTABLE)
  set_target_properties(Adjoin::adjoin PROPERTIES IMPORTED_LOCATION "${ADJOIN_EXECUTABLE}")
  return()
endif()

find_program(ADJOIN_HOST_CXX NAMES clang++-19 g++ c++ REQUIRED NO_CMAKE_FIND_ROOT_PATH DOC "Compiles adjoin itself")
find_program(ADJOIN_HOST_CC NAMES clang-19 gcc cc REQUIRED NO_CMAKE_FIND_ROOT_PATH DOC "Probes for LLVM's libraries")
set(tool_folder "${PROJECT_BINARY_DIR}/tool")
ExternalProject_Add(adjoin_tool
  SOURCE_DIR "${PROJECT_SOURCE_DIR}"
  BINARY_DIR "${tool_folder}"
  CMAKE_ARGS -DBUILD_TESTING=OFF -DCMAKE_UNITY_BUILD=ON -DCMAKE_BUILD_TYPE= -DCMAKE_TOOLCHAIN_FILE=
    "-DCMAKE_CXX_COMPILER=${ADJOIN_HOST_CXX}" "-DCMAKE_C_COMPILER=${ADJOIN_HOST_CC}"
    "-DCMAKE_CXX_FLAGS=${ADJOIN_BUILD_FLAGS}" -DCMAKE_C_FLAGS= -DCMAKE_EXE_LINKER_FLAGS= "-DLLVM_DIR=${LLVM_DIR}"
  BUILD_BYPRODUCTS "${tool_folder}/bin/adjoin"
  INSTALL_COMMAND ""
  EXCLUDE_FROM_ALL ON)
set_target_properties(Adjoin::adjoin PROPERTIES IMPORTED_LOCATION "${tool_folder}/bin/adjoin")
add_dependencies(Adjoin::adjoin adjoin_tool)
