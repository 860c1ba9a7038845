// A matrix that a loop multiplies by is stored only when it has changed, and a jvp keeps no factors that are done with.
// adjoin: -f recurrent --wrt x --fallback=none
// adjoin: -f implicit --wrt x --emit jvp --fallback=none
#pragma once
#include <Eigen/Cholesky>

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

/// One solver is new in each step, and one lasts from a step to the next.
inline double implicit(const double* x, int size, int steps) {
    Eigen::VectorXd state = Eigen::VectorXd::LinSpaced(size, 0, 1);
    Eigen::MatrixXd a = Eigen::MatrixXd::Constant(size, size, x[0] / size);
    Eigen::LDLT<Eigen::MatrixXd> lasting;
    for (int t = 0; t < 4; ++t) {
        a.diagonal() = state.array() * x[1] + 2;
        if (t % 2 == 0) lasting.compute(a);
        state = lasting.solve(state);
    }
    for (int t = 0; t < steps; ++t) {
        a.diagonal() = state.array() * x[1] + 2;
        const auto solver = a.ldlt();
        if (solver.info() == Eigen::Success) state = solver.solve(state).array() + x[2];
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
    double tangent = 0;
    const auto peak_for = [&](int count) { return test::peak_of([&] { implicit_jvp(x, 8, count, d_x, tangent); }); };
    test::expect("bytes of a jvp", peak_for(200) <= peak_for(2) + 1000);
    test::expect_jvp("implicit", implicit, implicit_jvp, {0.3, 0.5, -0.7}, 5, 3);
    return test::verdict();
}
#endif
