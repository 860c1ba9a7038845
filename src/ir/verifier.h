#pragma once

#include "ir/ir.h"

namespace adjoin::ir {

/// Throws std::logic_error if a value is used out of scope, or a type or a link is wrong.
void verify(const Module& module);

}  // namespace adjoin::ir
