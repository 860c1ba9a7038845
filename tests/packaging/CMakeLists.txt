foreach(suite Installed Debian Fetched Function)
  add_test(NAME packaging/${suite}
    COMMAND Python3::Interpreter -B -m unittest packaging_tests.${suite} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(packaging/${suite} PROPERTIES TIMEOUT 1800 ENVIRONMENT
    "ADJOIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/adjoin;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests")
endforeach()
# It builds Adjoin again, so it starts first. Installing writes a manifest into the one build tree.
set_tests_properties(packaging/Fetched PROPERTIES COST 1000)
set_tests_properties(packaging/Installed packaging/Debian packaging/Function PROPERTIES RESOURCE_LOCK build_tree)
