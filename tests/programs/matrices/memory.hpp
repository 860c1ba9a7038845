// A matrix that a loop multiplies by is stored only when it has changed.
// adjoin: -f recurrent --wrt x --fallback=none
#pragma once
#include <Eigen/Core>

inline double recurrent(const double* x, int size, int steps) {
    Eigen::MatrixXd weights = Eigen::MatrixXd::Constant(size, size, x[0] / size);
    weights.diagonal().setConstant(x[1]);
    Eigen::VectorXd state = Eigen::VectorXd::LinSpaced(size, 0, 1);
    for (int t = 0; t < steps; ++t) {
        state = (weights * state).array().tanh() + 0.1;
        if (t == steps - 3) weights(0, 1) += x[2] * state(2);
    }
    return state.squaredNorm();
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "counting_new.hpp"
#include "differences.hpp"

int main() {
    constexpr int size = 100, steps = 200;
    double x[] = {0.3, 0.5, -0.7}, d_x[3] = {};
    const double bytes = test::peak_of([&] { recurrent_grad(x, size, steps, d_x); });
    // A copy in each step would take 16 MB.
    test::expect("bytes", bytes > 0 && bytes < 3e6);
    for (int i = 0; i < 3; ++i)
        test::expect_near("gradient", d_x[i], test::slope_of([&] { return recurrent(x, size, steps); }, x[i]),
                          test::differences_tolerance);
    return test::verdict();
}
#endif
