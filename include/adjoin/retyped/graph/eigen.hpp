// What retyped code needs for Eigen on a graph.
#pragma once

#include "../../tape/graph/eigen.hpp"
#include "../eigen.hpp"
#include "numbers.hpp"

ADJOIN_GUARD_ANGLE_AXIS(adjoin::retyped::on_graph::Double)
ADJOIN_GUARD_ANGLE_AXIS(adjoin::retyped::on_graph::Float)
ADJOIN_GUARD_ANGLE_AXIS(adjoin::retyped::on_graph::LongDouble)

namespace adjoin::retyped::on_graph {

template <class T>
using Retyped = typename Retyping<graph::Tape, T>::Type;

}  // namespace adjoin::retyped::on_graph
