cmake_minimum_required(VERSION 3.20)
project(Layout LANGUAGES CXX)

if(NOT TARGET Adjoin::runtime)
  find_package(Adjoin REQUIRED)
endif()

add_executable(layout layout.cpp)
adjoin_differentiate(layout SOURCES energy.hpp FUNCTION energy WRT centres)
