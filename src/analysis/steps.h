// What a step of a time loop needs in order to run a second time.
#pragma once

#include <optional>

#include "analysis/effects.h"
#include "analysis/obstacle.h"

namespace adjoin::analysis {

struct StepState {
    /// What a step may read before it has written it.
    Places live;
    /// The foreign operations in a step that must not run again.
    std::set<ir::Op*> once;
    /// The allocations that have to come from pools. See Note [Pools].
    ObjectSet pooled;
    std::optional<Obstacle> obstacle;
};

/// Visits an operation's own, and those of every function that it reaches, once each.
void walk_with_callees(ir::Op* op, const std::function<void(ir::Op*)>& visit);
/// The same for all that can run after an operation that is in no loop.
void walk_later(const ir::Op* op, const std::function<void(ir::Op*)>& visit);

/// The memory that is made within one iteration of a loop and does not outlive it.
ObjectSet private_objects(ir::Op* loop, const PointsTo& points_to);

/// What the caller can see afterwards: its own memory, and a result.
ObjectSet visible_objects(const ir::Module& module, const PointsTo& points_to);

/// The addresses that an operation overwrites with values of their own type.
ir::Values overwritten_by(const ir::Op* op);

/// For an outermost loop of the entry.
StepState analyse_step(const ir::Module& module, ir::Op* loop, const PointsTo& points_to, Effects& effects);

}  // namespace adjoin::analysis
