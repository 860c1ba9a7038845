#pragma once

#include "ir/ir.h"

namespace adjoin::analysis {

/// Throws ir::Error at the first reachable operation that Adjoin cannot compile.
void check_support(ir::Module& module);

}  // namespace adjoin::analysis
