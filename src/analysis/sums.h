#pragma once

#include "analysis/uses.h"

namespace adjoin::analysis {

/// Whether a loop only ever adds to one of its carried values, and never looks at it. A compensated
/// sum looks at it, so it is not one.
bool is_sum(const ir::Op* loop, std::size_t number, const Uses& uses);

}  // namespace adjoin::analysis
