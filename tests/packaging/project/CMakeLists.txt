cmake_minimum_required(VERSION 3.20)
project(Outside LANGUAGES CXX)

if(ADJOIN_URL)
  include(FetchContent)
  FetchContent_Declare(Adjoin GIT_REPOSITORY ${ADJOIN_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Adjoin)
else()
  find_package(Adjoin 0.1 REQUIRED)
endif()

add_executable(app main.cpp model.cpp)
target_compile_definitions(app PRIVATE POWER=3)
adjoin_differentiate(app SOURCES model.cpp FUNCTION energy WRT x)
