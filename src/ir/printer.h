#pragma once

#include <string>

#include "ir/ir.h"

namespace adjoin::ir {

/// The module as text, for people and for snapshots.
std::string print(const Module& module);

/// The shortest digits that read back as the same constant.
std::string shortest_digits(const Value* constant);

}  // namespace adjoin::ir
