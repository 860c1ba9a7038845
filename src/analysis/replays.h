// Liveness of memory within one step that runs again: only its own reverse follows it, so its results do not matter.
#pragma once

#include "analysis/effects.h"

namespace adjoin::analysis {

class Replay {
public:
    Replay(const ir::Block* step, Effects& effects);

    /// Whether nothing that runs after a store, within the step, reads what it wrote.
    bool is_unread(const ir::Op* store) const;
    /// Whether what a load reads stays as it is, if the stores marked as `is_dropped_on_replay` are left out.
    bool is_lasting(const ir::Op* load) const;

private:
    /// The operations that may run after one.
    std::span<const ir::Op* const> after(const ir::Op* op) const;

    const ir::Block* step_;
    Effects& effects_;
    /// Those that touch memory, in order.
    std::vector<const ir::Op*> ops_;
    std::unordered_map<const ir::Op*, std::size_t> positions_;
};

}  // namespace adjoin::analysis
