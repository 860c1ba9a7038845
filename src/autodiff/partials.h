// The partial derivatives of every differentiable operation. docs/derivatives.md states the rule for kinks.
#pragma once

#include <functional>

#include "ir/builder.h"

namespace adjoin::autodiff {

/// The derivative of an operation's result by one of its operands. `fetch` makes one of the operation's
/// operands, or its result, available where `builder` points; it is asked only for those that are needed.
/// `select` and `cast` only route a derivative, so they have none.
ir::Value* partial(const ir::Builder& builder, const ir::Op* op, std::size_t operand,
                   const std::function<ir::Value*(ir::Value*)>& fetch);

}  // namespace adjoin::autodiff
