#pragma once

#include <functional>

#include "ir/ir.h"

namespace adjoin::analysis {

/// Visits the operations that the entry reaches, in the order in which they first run, each with its whole chain of
/// calls.
void walk_calls(ir::Module& module, const std::function<void(const ir::Op*, const ir::Origin*)>& visit);

}  // namespace adjoin::analysis
