#pragma once

#include <map>
#include <string>

#include "ir/ir.h"

namespace adjoin::emit {

/// The function `name` for `adjoin::Real`, as one entry on the tape, from its compiled vjp. `lengths` has the number of
/// elements of each pointer parameter, as C++. `original` calls the user's function. Throws ir::Error.
std::string write_overload(const ir::Module& vjp, const std::string& name, const std::string& original,
                           const std::map<std::string, std::string>& lengths);

}  // namespace adjoin::emit
