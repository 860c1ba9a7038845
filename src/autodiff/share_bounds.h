#pragma once

#include "ir/ir.h"

namespace adjoin::autodiff {

/// Note [Uneven loops]
/// Lanes need inner loops of one length. One whose bounds differ between iterations gets bounds that cover all lanes,
/// and a test in each step. That has to happen before its residuals are laid out. If the outer loop gets no lanes after
/// all, `lowest` and `highest` become their operands, and `within` true.
void share_bounds(ir::Module& module, ir::Op* loop);

}  // namespace adjoin::autodiff
