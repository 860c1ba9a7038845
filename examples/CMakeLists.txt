# Each example is a project that a user could copy. Here they are built against this tree, and run as tests.
add_custom_target(example_gradients)
foreach(example fit greeks heat layout material)
  add_subdirectory(${example})
  target_link_libraries(${example} PRIVATE adjoin_warnings)
  get_directory_property(steps DIRECTORY ${example} BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM steps ${example})
  add_dependencies(example_gradients ${steps})
endforeach()

# The layout is tested with WebAssembly, in tests/portability.
foreach(example fit greeks heat material)
  add_test(NAME examples/${example} COMMAND ${example})
endforeach()
