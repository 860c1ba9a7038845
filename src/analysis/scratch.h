#pragma once

#include "analysis/effects.h"

namespace adjoin::analysis {

/// Whether an array made before a loop is scratch: each iteration writes an element before it reads
/// it, and nothing reads the array afterwards. Then each iteration may have its own.
bool is_scratch(int object, const ir::Op* loop, const PointsTo& points_to, Effects& effects);

/// Whether a block reads only those elements of an array or a scalar that it has written itself.
bool is_written_before_read(int object, const ir::Block* block, const PointsTo& points_to, Effects& effects);

}  // namespace adjoin::analysis
