# ADJOIN_TEST_CXX and ADJOIN_TEST_FLAGS, read when the tests run, choose how generated code is compiled.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

function(add_python_test name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT ADJOIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/adjoin TIMEOUT 600)
endfunction()

# One test for each header under a folder, named by its path.
function(add_test_folder folder checker)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.hpp)
  foreach(input IN LISTS inputs)
    string(REGEX REPLACE "\\.hpp$" "" name ${input})
    add_python_test(${name} harness/${checker} ${input})
  endforeach()
endfunction()

add_test_folder(programs check_program.py)
add_test_folder(cases check_case.py)
add_test_folder(snapshots check_snapshot.py)
add_python_test(cli/blas -m unittest cli.test_blas)
add_python_test(cli/commands -m unittest cli.test_commands)
add_python_test(cli/errors -m unittest cli.test_errors)
add_python_test(cli/docs -m unittest cli.test_docs)
add_python_test(cli/fallback -m unittest cli.test_fallback)
add_python_test(cli/matrices -m unittest cli.test_matrices)
add_python_test(cli/plan -m unittest cli.test_plan)
add_python_test(cli/refusals -m unittest cli.test_refusals)
add_python_test(cli/sources -m unittest cli.test_sources)
add_subdirectory(unit)

add_subdirectory(packaging)
add_subdirectory(portability)
add_subdirectory(random)
