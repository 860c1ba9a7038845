// Whether any one iteration of a loop stands for all, as --fixed-point needs.
#pragma once

#include <map>
#include <optional>

#include "analysis/obstacle.h"
#include "analysis/points_to.h"

namespace adjoin::analysis {

/// A store to the iterate that only some iterations make. `exits` are the conditions that end the loop.
std::optional<Obstacle> find_partial_sweep(ir::Op* loop, const std::map<const ir::Value*, bool>& exits,
                                           const PointsTo& points_to);

}  // namespace adjoin::analysis
