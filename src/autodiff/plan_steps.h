#pragma once

#include <set>

#include "autodiff/passes.h"

namespace adjoin::autodiff {

/// Gives snapshots to those outermost loops of the entry, other than `independent`, that gain from them.
/// Says whether there are any.
bool plan_steps(ir::Module& module, const Goal& goal, const std::set<const ir::Op*>& independent);

}  // namespace adjoin::autodiff
