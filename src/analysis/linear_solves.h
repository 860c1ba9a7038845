// Recognises conjugate gradients and their relatives by how values flow.
#pragma once

#include <optional>

#include "analysis/points_to.h"

namespace adjoin::analysis {

/// An iteration that does `x[i] += a * p[i]` and `r[i] -= a * q[i]`, with either sign, where q is linear in p.
struct LinearSolve {
    /// The stores of the two updates. Each is directly in a counted loopwhose bounds never change.
    ir::Op *solution_update, *residual_update;
    ir::Value *solution, *direction, *residual, *product;
    /// Whether the two signs differ.
    bool subtracts;
};

std::optional<LinearSolve> find_linear_solve(ir::Op* loop, const PointsTo& points_to);

}  // namespace adjoin::analysis
