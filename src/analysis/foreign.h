#pragma once

#include "analysis/activity.h"

namespace adjoin::analysis {

/// Throws ir::Error if a derivative would have to pass through a foreign operation.
void check_foreign_calls(ir::Module& module, const PointsTo& points_to, const Activity& activity);

}  // namespace adjoin::analysis
