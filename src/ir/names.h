#pragma once

#include <string>

#include "ir/ir.h"

namespace adjoin::ir {

/// What to call a value if it needs a variable: the user's name, or else one made from where it comes
/// from, such as `x_i` for `x[i]`. Empty if nothing fits.
std::string suggest_name(const Value* value);

/// `prefix` and the value's suggested name; empty if it has none.
std::string prefixed_name(const std::string& prefix, const Value* value);

/// A C++ string literal that has no quote inside.
std::string string_literal(std::string_view text);

}  // namespace adjoin::ir
