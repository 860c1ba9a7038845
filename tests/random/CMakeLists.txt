find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_test(NAME random_programs
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py
    --adjoin $<TARGET_FILE:adjoin> --cxx ${CMAKE_CXX_COMPILER}
    --seed 0 --count 60 --keep ${CMAKE_CURRENT_BINARY_DIR}/failures)
