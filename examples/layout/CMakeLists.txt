set(gradient ${CMAKE_CURRENT_BINARY_DIR}/energy_grad.hpp)
add_custom_command(
  OUTPUT ${gradient}
  COMMAND adjoin diff ${CMAKE_CURRENT_SOURCE_DIR}/energy.hpp -f energy --wrt centres -o ${gradient}
  DEPENDS adjoin energy.hpp
  VERBATIM)
add_custom_target(layout_gradient DEPENDS ${gradient})
add_dependencies(example_gradient layout_gradient)

add_executable(layout layout.cpp)
add_dependencies(layout layout_gradient)
set_target_properties(layout PROPERTIES CXX_STANDARD 17)
target_include_directories(layout PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(layout PRIVATE adjoin_warnings)
