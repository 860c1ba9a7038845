cmake_minimum_required(VERSION 3.20)
project(Heat LANGUAGES CXX)

if(NOT TARGET Adjoin::runtime)
  find_package(Adjoin REQUIRED)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(NLOPT REQUIRED IMPORTED_TARGET nlopt)

add_executable(heat recover.cpp rod.cpp)
target_link_libraries(heat PRIVATE PkgConfig::NLOPT)
adjoin_differentiate(heat SOURCES rod.cpp FUNCTION rod::mismatch WRT conductivity)
