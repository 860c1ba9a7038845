// The electric potential of two unit charges, at (10, 0) and at (10, 10 - control).
#pragma once

#include "descent.h"

namespace particle {

using Plane = descent::Vector<2>;

inline double potential(const Plane& place, double control) {
    return 1 / descent::length(Plane{place[0] - 10, place[1] - (10 - control)}) +
           1 / descent::length(Plane{place[0] - 10, place[1]});
}

}  // namespace particle
