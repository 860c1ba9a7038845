cmake_minimum_required(VERSION 3.20)
project(Calibrate LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

if(NOT TARGET Adjoin::runtime)
  find_package(Adjoin REQUIRED)
endif()
# On Debian 12, find_package(Ceres) fails if libc++ is installed, whose libunwind replaces the one that glog looks for.
find_library(CERES_LIBRARY ceres REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CERES_NEEDS REQUIRED IMPORTED_TARGET eigen3 libglog)

add_executable(calibrate calibrate.cpp)
target_link_libraries(calibrate PRIVATE ${CERES_LIBRARY} PkgConfig::CERES_NEEDS)
# With less, the comparison of times is unfair to Ceres, which relies on inlining.
target_compile_options(calibrate PRIVATE -O3 -DNDEBUG)
adjoin_differentiate(calibrate SOURCES camera.hpp FUNCTION "reproject<double>" WRT lens pose point
  EMIT jacobian OUTPUT reproject_jacobian.hpp OPTIONS --size lens=3,pose=6,point=3,error=2 --no-alias)
