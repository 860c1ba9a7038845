# Gives the targets Adjoin::adjoin and Adjoin::runtime, and the function adjoin_differentiate.
include("${CMAKE_CURRENT_LIST_DIR}/AdjoinTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AdjoinDifferentiate.cmake")
