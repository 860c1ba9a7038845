find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests ${sources})
target_include_directories(unit_tests PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(unit_tests PRIVATE adjoin_autodiff adjoin_warnings GTest::gtest_main)
gtest_discover_tests(unit_tests TEST_PREFIX unit/ DISCOVERY_MODE PRE_TEST)
