// Parameters that are read and then overwritten.
// adjoin: -f step --wrt state,rate --emit vjp
// adjoin: -f square_and_sum --wrt x
#pragma once

inline void step(double* state, double rate) {
    const double first = state[0];
    state[0] = first * state[1];
    state[1] += rate * first;
}

inline double square_and_sum(double* x, int n) {
    double sum = 0;
    for (int i = 0; i < n; ++i) x[i] *= x[i];
    for (int i = 0; i < n; ++i) sum += x[i] * x[i];
    return sum;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    std::vector<double> state{2, 3, 4}, d_state{1, 10, 100};
    double d_rate = 0;
    step_vjp(state.data(), 5, d_state.data(), d_rate);
    test::expect_all("state", state, {6, 13, 4});
    test::expect_all("d_state", d_state, {3 + 50, 2 + 10, 100});
    test::expect_near("d_rate", d_rate, 20);

    // What d_x holds is added to; it is not a seed for the new x.
    std::vector<double> x{1, 2, 3}, d_x{1, 1, 1};
    test::expect_near("value", square_and_sum_grad(x.data(), 3, d_x.data()), 98);
    test::expect_all("x", x, {1, 4, 9});
    test::expect_all("d_x", d_x, {5, 33, 109});
    return test::verdict();
}
#endif
