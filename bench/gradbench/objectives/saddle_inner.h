// A game in the plane: x wants |x|^2 - |y|^2 low, and y wants it high.
#pragma once

#include "descent.h"

namespace saddle {

using Plane = descent::Vector<2>;

/// What y minimises.
inline double regret(const Plane& x, const Plane& y) {
    return (y[0] * y[0] + y[1] * y[1]) - (x[0] * x[0] + x[1] * x[1]);
}

}  // namespace saddle
