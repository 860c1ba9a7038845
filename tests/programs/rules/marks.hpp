// Values and functions that are marked as having no derivative.
// adjoin: -f marked --wrt x --emit grad,jvp,hvp
// rounds: --fallback=none --fallback=always
#pragma once
#include <vector>

#include "adjoin/rules.hpp"

struct State {
    std::vector<double> speeds;
};
inline double step_for(const State& state) { return 1 / state.speeds[0]; }
ADJOIN_NO_DERIVATIVE(step_for);

inline void limit(const double* u, int n, double* limited) {
    for (int i = 0; i < n; ++i) limited[i] = u[i] + 1;
}
ADJOIN_NO_DERIVATIVE(limit);
ADJOIN_SIZES(limit, [](const double*, int n, double*) { return adjoin::sizes(n, n); });

double unseen(double x);
ADJOIN_NO_DERIVATIVE(unseen);

inline double marked(double x) {
    const State state = {{x, x * x}};
    double limited[2] = {x, x};
    limit(state.speeds.data(), 2, limited);
    const std::vector<double> frozen = adjoin::no_derivative(state.speeds);
    return x * x * (step_for(state) + limited[1] + unseen(x) + frozen[1] + adjoin::no_derivative(x * x * x));
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

double unseen(double x) { return 10 * x; }

int main() {
    using namespace test;
    const double factor = 0.5 + 5 + 20 + 4 + 8;
    expect_all("reverse", at(marked_grad, 2), {4 * factor, 4 * factor});
    double one = 1, slope = 0, d_x = 0, curvature = 0;
    marked_jvp(2, one, slope);
    marked_hvp(2, one, d_x, curvature);
    expect_all("forward, and the second order", {slope, d_x, curvature}, {4 * factor, 4 * factor, 2 * factor});
    return verdict();
}
#endif
