cmake_minimum_required(VERSION 3.20)
project(Hang LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

if(NOT TARGET Adjoin::runtime)
  find_package(Adjoin REQUIRED)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(IPOPT REQUIRED IMPORTED_TARGET ipopt)

add_executable(hang hang.cpp)
target_link_libraries(hang PRIVATE PkgConfig::IPOPT)
adjoin_differentiate(hang SOURCES chain.hpp FUNCTION energy WRT joints)
adjoin_differentiate(hang SOURCES chain.hpp FUNCTION squared_lengths WRT joints
  EMIT sparse-jacobian OUTPUT squared_lengths_jacobian.hpp
  OPTIONS --size "joints=chain.unknowns(),squares=chain.links" --no-alias)
adjoin_differentiate(hang SOURCES chain.hpp FUNCTION lagrangian WRT joints
  EMIT sparse-hessian OUTPUT lagrangian_hessian.hpp OPTIONS --size "joints=chain.unknowns()")
