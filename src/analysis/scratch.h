#pragma once

#include "analysis/effects.h"

namespace adjoin::analysis {

/// Whether an array made before a loop is scratch: each iteration writes an element before it reads
/// it, and nothing reads the array afterwards. Then each iteration may have its own.
bool is_scratch(int object, const ir::Op* loop, const PointsTo& points_to, Effects& effects);

}  // namespace adjoin::analysis
