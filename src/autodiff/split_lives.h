#pragma once

#include "analysis/activity.h"
#include "analysis/effects.h"

namespace adjoin::autodiff {

/// Where a step fills one scratch array several times, gives each filling whose values the reverse sweep needs an array
/// of its own, so that they need not be copied. The fillings still share one shadow.
void split_lives(ir::Module& module, const ir::Op* loop, analysis::Derivative kind);

}  // namespace adjoin::autodiff
