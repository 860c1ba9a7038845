#pragma once

#include "analysis/activity.h"

namespace adjoin::analysis {

/// Warns where a vjp writes a varied value through a parameter that its type does not make an output.
void warn_of_lost_outputs(ir::Module& module, const PointsTo& points_to, const Activity& activity);

}  // namespace adjoin::analysis
