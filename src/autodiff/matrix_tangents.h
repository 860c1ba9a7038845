// The forward rules of matrix operations. See Note [Matrix operations].
#pragma once

#include "analysis/activity.h"
#include "ir/builder.h"

namespace adjoin::autodiff {

/// Appends what updates the tangents after `op` has run. For each argument, `tangents` has the first of its tangents,
/// which are laid out as it is, or null if it has none. That pointer may itself be null when the code runs.
void add_matrix_tangents(const ir::Builder& builder, const ir::Op* op, const ir::Values& tangents,
                         analysis::Derivative kind);

}  // namespace adjoin::autodiff
