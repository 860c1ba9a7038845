// The passes that turn a function into its derivative, in the order in which they run.
#pragma once

#include "analysis/activity.h"

namespace adjoin::autodiff {

using analysis::Derivative;

/// Chooses a plan for each outermost loop of the entry, and gives independent iterations their own scratch.
void plan_loops(ir::Module& module, Derivative kind);

/// Makes the entry its own gradient or vector-Jacobian product.
void reverse_mode(ir::Module& module, Derivative kind);

}  // namespace adjoin::autodiff
