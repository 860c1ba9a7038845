// A function whose last bits show a reordered sum, a fused product, vector math, or a folded math call.
// adjoin: -f 'rounding<double>' --wrt x
#pragma once

#include <cmath>

using std::cos, std::exp, std::log, std::sin, std::sqrt, std::tanh;

template <class Real>
Real rounding(const Real* x, int n) {
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        Real inner = 0;
        // Once this is unrolled, the argument of cbrt is a constant.
        for (int k = 0; k < 4; ++k) inner += std::cbrt(k + 2.0) * x[k] * x[i];
        sum += exp(inner / 8) * sin(x[i]) + log(2 + cos(inner)) / sqrt(1 + x[i] * x[i]);
    }
    Real state = x[0];
    for (int i = 0; i < n; ++i) state = tanh(0.9 * state + 0.3 * x[i]);
    return sum + state;
}
