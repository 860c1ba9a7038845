#pragma once

#include "analysis/activity.h"
#include "analysis/effects.h"
#include "analysis/uses.h"
#include "ir/builder.h"

namespace adjoin::autodiff {

/// The derivatives of the entry's result by each result of a loop, computed with `builder` from what is
/// known before the loop. Empty unless the result is linear in them, as in `0.5 * error` or `sum / n`.
ir::Values weigh_sums(const ir::Builder& builder, const ir::Op* loop, const analysis::Activity& activity,
                      analysis::Effects& effects, const analysis::Uses& uses);

}  // namespace adjoin::autodiff
