cmake_minimum_required(VERSION 3.20)
project(Greeks LANGUAGES CXX)

if(NOT TARGET Adjoin::runtime)
  find_package(Adjoin REQUIRED)
endif()

add_executable(greeks greeks.cpp)
adjoin_differentiate(greeks SOURCES option.hpp FUNCTION call_price WRT market option.expiry)
