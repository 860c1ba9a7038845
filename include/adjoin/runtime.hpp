// All that generated code needs, apart from lanes. C++17, header only.
#pragma once

#include <cassert>
#include <cmath>
#include <cstddef>
#include <limits>
#include <tuple>

#include "arena.hpp"
#include "exceptions.hpp"
#include "math.hpp"
#include "objects.hpp"
#include "zero_blocks.hpp"

namespace adjoin {

/// Set once a derivative has used this thread's tape.
inline thread_local void (*release_retyped_tape)() = nullptr;
inline thread_local void (*release_retyped_graph)() = nullptr;

/// Frees the memory that derivatives keep between calls in this thread. The next call allocates it again.
inline void release_memory() {
    Arena::release_spare();
    ZeroBlocks::release();
    if (release_retyped_tape) release_retyped_tape();
    if (release_retyped_graph) release_retyped_graph();
}

}  // namespace adjoin
