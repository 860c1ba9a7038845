// Sums that enter the result linearly, with a weight that the source computes after the loop.
// adjoin: -f 'times_input<double>' --wrt x
// adjoin: -f 'over_later_value<double>' --wrt x
// adjoin: -f 'under_condition<double>' --wrt x
// builds: default native no-vectors
#pragma once
#include <cmath>

using std::exp, std::sin;

template <class Real>
Real sines(const Real* x, int n) {
    Real sum = 0;
    for (int i = 0; i < n; ++i) sum += sin(x[i]);
    return sum;
}

template <class Real>
Real times_input(const Real* x, int n) {
    const Real sum = sines(x, n);
    return sum * x[0];
}

template <class Real>
Real over_later_value(const Real* x, int n) {
    const Real sum = sines(x, n);
    return sum / exp(x[1]);
}

template <class Real>
Real under_condition(const Real* x, int n) {
    const Real sum = sines(x, n);
    return x[0] > 0 ? 2 * sum : x[0];
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "trip_counts.hpp"

int main() {
    test::expect_gradient_at_all_trip_counts("times_input", times_input<test::Dual>, times_input_grad);
    test::expect_gradient_at_all_trip_counts("over_later_value", over_later_value<test::Dual>, over_later_value_grad);
    test::expect_gradient_at_all_trip_counts("under_condition", under_condition<test::Dual>, under_condition_grad);
    return test::verdict();
}
#endif
