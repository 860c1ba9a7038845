#pragma once

#include <string>
#include <vector>

#include "autodiff/passes.h"
#include "front/front.h"

namespace adjoin::cli {

using autodiff::Goal;

/// The names of the passes, in order.
std::vector<std::string> pass_names();

/// Runs the passes up to and including `last`, and verifies the module after each.
std::unique_ptr<ir::Module> run_pipeline(const front::Source& source, const Goal& goal, const std::string& last);

/// Whether all that the function reaches is compiled, with no helper left as it is.
bool compiles_all(const front::Source& source, const Goal& goal);

}  // namespace adjoin::cli
