// What x pays when y makes its best reply, which a descent finds with generated gradients.
#pragma once

#include "saddle_regret.hpp"

namespace saddle {

inline Plane reply_by_forward(const Plane& x, const Plane& start) {
    const auto jvp = [&](const Plane& y, Plane& dot, double& slope) { regret_jvp(x, y, dot, slope); };
    return descent::argmin(
        start, [&](const Plane& y) { return regret(x, y); },
        [&](const Plane& y) { return descent::forward_gradient(y, jvp); });
}

inline Plane reply_by_reverse(const Plane& x, const Plane& start) {
    const auto grad = [&](const Plane& y, Plane& gradient) { regret_grad(x, y, gradient); };
    return descent::argmin(
        start, [&](const Plane& y) { return regret(x, y); },
        [&](const Plane& y) { return descent::reverse_gradient(y, grad); });
}

inline double price_by_forward(const Plane& x, const Plane& start) { return -regret(x, reply_by_forward(x, start)); }
inline double price_by_reverse(const Plane& x, const Plane& start) { return -regret(x, reply_by_reverse(x, start)); }

}  // namespace saddle
