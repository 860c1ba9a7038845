#pragma once

#include "emit/expressions.h"

namespace adjoin::emit {

/// The C++ of a `matrix` operation.
std::string matrix_operation(const ir::Op* op, Expressions& expressions, const std::string& arena);

}  // namespace adjoin::emit
