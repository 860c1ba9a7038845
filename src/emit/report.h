#pragma once

#include <string>

#include "ir/ir.h"

namespace adjoin::emit {

/// What a finished derivative does with each loop, and what it keeps for each line, as text for people.
std::string report(const ir::Module& module);

}  // namespace adjoin::emit
