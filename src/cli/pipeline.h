#pragma once

#include <string>
#include <vector>

#include "autodiff/passes.h"
#include "front/front.h"

namespace adjoin::cli {

struct Goal {
    autodiff::Derivative kind;
    /// Keeps every sum in its order, and every math function scalar.
    bool strict_fp;
};

/// The names of the passes, in order.
std::vector<std::string> pass_names();

/// Fills an empty module by running the passes up to and including `last`, and verifies it after each.
void run_pipeline(const front::Source& source, Goal goal, const std::string& last, ir::Module& module);

}  // namespace adjoin::cli
