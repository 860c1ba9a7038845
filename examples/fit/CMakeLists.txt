cmake_minimum_required(VERSION 3.20)
project(Fit LANGUAGES CXX)

if(NOT TARGET Adjoin::runtime)
  find_package(Adjoin REQUIRED)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(NLOPT REQUIRED IMPORTED_TARGET nlopt)

add_executable(fit fit.cpp)
target_link_libraries(fit PRIVATE PkgConfig::NLOPT)
adjoin_differentiate(fit SOURCES oscillator.hpp FUNCTION misfit WRT model)
