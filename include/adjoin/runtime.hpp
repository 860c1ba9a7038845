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

/// Frees the memory that derivatives keep between calls in this thread. The next call allocates it again.
inline void release_memory() {
    Arena::release_spare();
    ZeroBlocks::release();
}

}  // namespace adjoin
