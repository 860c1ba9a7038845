// Changes to a scalar loop that let it run in lanes, or run better in them.
#pragma once

#include "analysis/shapes.h"
#include "analysis/uses.h"

namespace adjoin::optimize {

/// Moves what does not change out of each innermost loop that carries only sums, and spells `a[i] += x` as one
/// addition.
void clear_loops(ir::Module& module, ir::Function& function);

/// Takes gathers and scatters out of the inner loops of an independent loop, where those would repeat them.
void lift_accesses(ir::Module& module, ir::Op* loop, const analysis::Shapes& shapes);

/// For a loop that gets no lanes. Says whether it changed. See Note [Uneven loops].
bool restore_bounds(ir::Module& module, const ir::Op* loop);

}  // namespace adjoin::optimize
