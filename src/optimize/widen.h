#pragma once

#include "analysis/dependences.h"
#include "analysis/searches.h"
#include "analysis/shapes.h"

namespace adjoin::optimize {

struct Widening {
    const analysis::PointsTo& points_to;
    const analysis::Shapes& shapes;
    const analysis::Dependences& dependences;
    std::optional<analysis::Search> search;
    /// As in ir::Types::lanes.
    int width = 0;
    bool is_light = false;
};

/// Appends the loop's form in lanes, and has that replace its results.
void widen(const ir::Builder& builder, ir::Op* loop, const Widening& how);

/// The additions in a loop's own body to a few neighbouring elements, by their distance from the lowest.
using Neighbours = std::map<std::int64_t, std::vector<const ir::Op*>>;
std::vector<Neighbours> find_neighbours(const ir::Op* loop, const analysis::Shapes& shapes);

}  // namespace adjoin::optimize
