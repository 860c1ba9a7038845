// Forward mode with sets of inputs for tangents. See Note [Finding a pattern].
#pragma once

#include <functional>

#include "ir/builder.h"

namespace adjoin::autodiff {

/// The set of an operation's result. For the second order, it also notes which sets meet.
ir::Value* trace_operation(const ir::Builder& builder, const ir::Op* op,
                           const std::function<ir::Value*(const ir::Value*)>& set_of, bool is_second_order);

/// All that a matrix operation writes depends on all that it reads. `sets` is as for `add_matrix_tangents`.
void trace_matrix(ir::Builder& builder, const ir::Op* op, const ir::Values& sets, bool is_second_order);

}  // namespace adjoin::autodiff
