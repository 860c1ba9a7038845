// A formula of one input stores its partial, and not its three operands.
// adjoin: -f chain --wrt x
// builds: optimized
#pragma once
#include <cmath>

template <class Real>
Real chain_model(const Real* x, int steps) {
    using std::exp, std::sin, std::tanh;
    Real state = x[0];
    for (int t = 0; t < steps; ++t) state = sin(state) * tanh(state) / (1.0 + exp(-state)) + x[1];
    return state;
}

inline double chain(const double* x, int steps) { return chain_model(x, steps); }

#ifdef DERIVATIVES
#include DERIVATIVES
#include "counting_new.hpp"
#include "dual.hpp"

int main() {
    const std::vector<double> x = {0.3, 0.6};
    for (const int steps : {0, 1, 5}) test::expect_gradient("chain", chain_model<test::Dual>, chain_grad, x, steps);
    const int steps = 200000;
    double d_x[2] = {};
    adjoin::release_memory();
    test::expect("one value a step", test::peak_of([&] { chain_grad(x.data(), steps, d_x); }) < 1.2 * 8 * steps);
    return test::verdict();
}
#endif
