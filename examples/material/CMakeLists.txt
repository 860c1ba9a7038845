cmake_minimum_required(VERSION 3.20)
project(Material LANGUAGES CXX)

if(NOT TARGET Adjoin::runtime)
  find_package(Adjoin REQUIRED)
endif()

add_executable(material material.cpp)
set_target_properties(material PROPERTIES CXX_STANDARD 17)
adjoin_differentiate(material SOURCES bar.hpp FUNCTION bar_energy WRT stretch)
adjoin_differentiate(material SOURCES bar.hpp FUNCTION taped_bar_energy WRT stretch OPTIONS --fallback=always)
