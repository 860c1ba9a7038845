#pragma once

#include <string>
#include <vector>

#include "ir/ir.h"

namespace adjoin::emit {

/// A C++ header that includes `includes` and defines the entry of each module.
std::string header(const std::vector<const ir::Module*>& modules, const std::vector<std::string>& includes);

}  // namespace adjoin::emit
