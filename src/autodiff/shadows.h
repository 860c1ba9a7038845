// Note [Shadows]
// Memory that holds active values has a shadow of the same layout, which holds their adjoints. The
// forward sweep computes a shadow pointer beside each pointer, and stores it in the shadow of wherever
// the pointer is stored. Shadows live until the reverse sweep is done with them, so the reverse sweep
// needs only the address of each adjoint.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "analysis/activity.h"
#include "analysis/effects.h"
#include "autodiff/matrices.h"
#include "autodiff/twins.h"

namespace adjoin::autodiff {

struct AdjointAddress {
    ir::Value* address = nullptr;
    bool may_be_null = false;
};

struct Shadows {
    /// For each load and store that carries a derivative.
    std::unordered_map<const ir::Op*, AdjointAddress> adjoints;
    std::unordered_map<const ir::Op*, MatrixShadows> matrices;
    /// The matrix operations, with the position of a view, whose values are still there in the reverse sweep.
    std::set<std::pair<const ir::Op*, std::size_t>> lasting_views;
    /// The reads, also of shadows, that give the same value again in the reverse sweep.
    std::unordered_set<const ir::Op*> repeatable;
    /// The loads from memory of the caller's that may overlap its other memory.
    std::unordered_set<const ir::Op*> may_overlap;
};

/// Adds shadow pointers to every function. `given` has those of the entry's parameters.
Shadows add_shadows(ir::Module& module, const analysis::PointsTo& points_to, const analysis::Activity& activity,
                    analysis::Effects& effects, const TwinMap& given);

/// Empty unless the user named the value.
inline std::string adjoint_name(const ir::Value* value) { return value->name.empty() ? "" : "d_" + value->name; }

}  // namespace adjoin::autodiff
