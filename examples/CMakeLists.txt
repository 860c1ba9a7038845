set(gradient ${CMAKE_CURRENT_BINARY_DIR}/misfit_grad.hpp)
add_custom_command(
  OUTPUT ${gradient}
  COMMAND adjoin diff ${CMAKE_CURRENT_SOURCE_DIR}/oscillator.hpp -f misfit --wrt model -o ${gradient}
  DEPENDS adjoin oscillator.hpp
  VERBATIM)
add_custom_target(example_gradient DEPENDS ${gradient})

add_executable(fit_oscillator fit_oscillator.cpp)
add_dependencies(fit_oscillator example_gradient)
set_target_properties(fit_oscillator PROPERTIES CXX_STANDARD 17)
target_include_directories(fit_oscillator PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(fit_oscillator PRIVATE adjoin_warnings)
