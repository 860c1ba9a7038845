// Recognises conjugate gradients and their relatives by how values flow.
#pragma once

#include <optional>

#include "analysis/activity.h"
#include "analysis/obstacle.h"

namespace adjoin::analysis {

/// An iteration that does `x[i] += a * p[i]` and `r[i] -= a * q[i]`, with either sign, where q is linear in p.
struct LinearSolve {
    /// The stores of the two updates. Each is directly in a counted loop whose bounds never change.
    ir::Op *solution_update, *residual_update;
    ir::Value *solution, *direction, *residual, *product;
    /// Whether the two signs differ.
    bool subtracts;

    bool is_in_direction(ir::Value* address) const {
        const ir::Op* array = direction->defined_by(ir::Opcode::Decay);
        return ir::base_of(address) == (array ? array->operands[0] : direction);
    }
};

std::optional<LinearSolve> find_linear_solve(ir::Op* loop, const PointsTo& points_to);

/// What else carries a derivative through the loop. The adjoint of the linear system would miss it.
std::optional<Obstacle> find_side_result(ir::Op* loop, const LinearSolve& solve, const PointsTo& points_to,
                                         const Activity& activity);

}  // namespace adjoin::analysis
