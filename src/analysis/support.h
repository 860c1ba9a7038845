#pragma once

#include "ir/ir.h"

namespace adjoin::analysis {

/// Throws ir::Error at the first reachable operation that Adjoin cannot compile.
void check_support(ir::Module& module);
/// The same for what no simplification can remove, because it runs in every call. That spares the work.
void check_certain_refusals(ir::Module& module);

}  // namespace adjoin::analysis
