// Guesses what one step of a loop costs, to choose between storing its residuals and running it again.
#pragma once

#include "analysis/activity.h"
#include "analysis/effects.h"

namespace adjoin::analysis {

/// In values and operations. An inner loop of unknown length counts as a hundred iterations.
struct StepCost {
    /// What the reverse sweep needs and cannot read again.
    double residuals = 0;
    /// The writes to what the step reads.
    double saved = 0;
    double work = 0;
    /// Storing may take much more than the memory that the loop writes. That is not so for one sweep over arrays.
    bool grows = false;

    /// A value that goes to memory and back takes about as long as eight operations.
    bool favours_snapshots() const {
        return 8 * (residuals - saved) >= work && residuals >= 2 * saved && residuals >= 100;
    }
};

StepCost estimate_step(const ir::Module& module, const ir::Op* loop, const Places& live, const Activity& activity,
                       Effects& effects);

}  // namespace adjoin::analysis
