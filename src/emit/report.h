#pragma once

#include <string>

#include "ir/ir.h"

namespace adjoin::emit {

/// What a finished derivative does with each loop, and what it keeps for each line, as text for people.
/// The two modules are the derivative before and after its loops got lanes.
std::string report(const ir::Module& module, const ir::Module& in_lanes);

}  // namespace adjoin::emit
