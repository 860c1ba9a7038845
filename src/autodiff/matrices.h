// Reverse mode for `matrix` operations. See Note [Matrix operations].
#pragma once

#include <functional>

#include "analysis/activity.h"
#include "ir/builder.h"
#include "ir/matrix_rules.h"

namespace adjoin::autodiff {

/// What the reverse of a matrix operation has for one argument.
struct MatrixShadow {
    /// The view through which it reads the values, if it does: the argument's own, or a copy.
    ir::Values values;
    /// The first adjoint; null if there are none.
    ir::Value* adjoints = nullptr;
};

using MatrixShadows = std::vector<MatrixShadow>;

/// Whether the reverse reads the values of the argument with this number.
bool reverse_reads(const ir::Op* op, std::size_t number, const analysis::Activity& activity);

/// Copies a view to the arena, and gives the view of the copy. If this may repeat, equal values share one copy.
ir::Values keep_copy(const ir::Builder& builder, const ir::Op* op, const ir::MatrixArgument& view, bool may_repeat);

/// `recover` gives a value of the forward sweep.
void reverse_matrix(const ir::Builder& builder, const ir::Op* op, const MatrixShadows& shadows,
                    const std::function<ir::Value*(ir::Value*)>& recover);

}  // namespace adjoin::autodiff
