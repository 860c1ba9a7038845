// How far from the origin a charged particle lands. The force on it is a generated gradient.
#pragma once

#include <stdexcept>

#include "particle_potential.hpp"

namespace particle {

using Control = descent::Vector<1>;

/// The square of x where Euler's path crosses the x axis.
template <class Gradient>
double miss(const Gradient& gradient_at) {
    const double step = 0.1;
    Plane place = {0, 8};
    Plane velocity = {0.75, 0};
    for (int steps = 0; place[1] + step * velocity[1] > 0; ++steps) {
        if (steps == 100000) throw std::domain_error("the particle does not land");
        const Plane gradient = gradient_at(place);
        for (int i = 0; i < 2; ++i) {
            place[i] += step * velocity[i];
            velocity[i] -= step * gradient[i];
        }
    }
    const double landing = place[0] - place[1] / velocity[1] * velocity[0];
    return landing * landing;
}

inline double miss_by_forward(const Control& control) {
    const auto jvp = [&](const Plane& x, Plane& dot, double& slope) { potential_jvp(x, control[0], dot, slope); };
    return miss([&](const Plane& place) { return descent::forward_gradient(place, jvp); });
}

inline double miss_by_reverse(const Control& control) {
    const auto grad = [&](const Plane& x, Plane& gradient) { potential_grad(x, control[0], gradient); };
    return miss([&](const Plane& place) { return descent::reverse_gradient(place, grad); });
}

}  // namespace particle
