function(add_portability_test name checker)
  add_python_test(portability/${name} -m portability.${checker} ${ARGN})
  set_tests_properties(portability/${name} PROPERTIES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests SKIP_RETURN_CODE 77)
endfunction()

# Each instruction set meets both a GCC and a Clang. The whole product would take minutes.
add_portability_test(gcc9 check_native gcc9 avx512:O2 sse2:O2 scalar:O0)
add_portability_test(gcc12 check_native gcc12 avx512:O0 avx2:O3)
add_portability_test(clang check_native clang avx512:O2 sse2:O0)
add_portability_test(clang-libc++ check_native clang-libc++ avx2:O2 scalar:O0)
add_portability_test(two_units check_units)
add_portability_test(strict_fp check_strict_fp gcc12 clang clang-libc++)
add_portability_test(strict_fp_gcc9 check_strict_fp gcc9)
add_portability_test(wasm check_wasm)
add_portability_test(layout check_layout)

# The tests compile these files themselves. The two targets give clang-tidy their flags and their generated headers.
add_custom_target(portability_gradients
  COMMAND ${CMAKE_COMMAND} -E env ADJOIN=$<TARGET_FILE:adjoin>
          ${Python3_EXECUTABLE} -B -m portability.derivatives ${CMAKE_CURRENT_BINARY_DIR}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests
  VERBATIM)
add_dependencies(portability_gradients adjoin)
add_dependencies(example_gradients portability_gradients)
add_library(portability_drivers OBJECT EXCLUDE_FROM_ALL check_kernels.cpp print_bits.cpp second_unit.cpp)
add_dependencies(portability_drivers portability_gradients)
set_target_properties(portability_drivers PROPERTIES CXX_STANDARD 17)
target_include_directories(portability_drivers
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/tests/harness)
