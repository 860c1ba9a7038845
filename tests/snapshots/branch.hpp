// Scalars, a helper and an early return.
// adjoin: -f huber --wrt guess --emit grad,vjp
#pragma once
#include <cmath>

inline double square(double x) { return x * x; }

inline double huber(double guess, double target) {
    const double gap = std::fabs(guess - target);
    if (gap < 1) return 0.5 * square(gap);
    return gap - 0.5;
}
