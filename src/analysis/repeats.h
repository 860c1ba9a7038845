// What it takes to run the entry several times and leave the state of one run.
#pragma once

#include <set>

#include "ir/ir.h"

namespace adjoin::analysis {

/// The parameters that have to be put back between runs. Throws ir::Error if anything else changes.
std::set<std::size_t> parameters_to_restore(ir::Module& module);

}  // namespace adjoin::analysis
