// Changes to a scalar loop that let it run in lanes, or run better in them.
#pragma once

#include "analysis/shapes.h"
#include "analysis/uses.h"

namespace adjoin::optimize {

/// Moves what does not change out of each innermost loop that carries only sums, and spells `a[i] += x` as one
/// addition.
void clear_loops(ir::Module& module, ir::Function& function);

/// Has an inner loop that would gather the same values again and again read them from a packed copy.
void pack_gathers(ir::Module& module, ir::Op* loop, const analysis::Shapes& shapes);

}  // namespace adjoin::optimize
