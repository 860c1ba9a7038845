// Sums over independent iterations, and what is done with them afterwards.
// adjoin: -f 'plain<double>' --wrt x
// ir shows: at_once in_lanes
// adjoin: -f 'shared<double>' --wrt x
// ir shows: at_once in_lanes
// adjoin: -f 'nonlinear<double>' --wrt x
// ir shows: in_lanes
// adjoin: -f 'two_sums<double>' --wrt x
// adjoin: -f 'read_midway<double>' --wrt x
// builds: default native no-vectors
#pragma once
#include <cmath>
#include <vector>

using std::exp, std::log, std::sin, std::sqrt;

template <class Real>
Real plain(const Real* x, int n) {
    Real sum = 0;
    for (int i = 0; i < n; ++i) sum += exp(x[i]) * sin(x[i + 1]);
    return sum;
}

// Every lane adds to the same two adjoints, and the loop does not start at 0.
template <class Real>
Real shared(const Real* x, int n) {
    const Real gain = x[0] * x[0];
    Real sum = x[1];
    for (int i = 2; i < n + 2; ++i) sum -= gain * exp(x[1] * x[2 * i - 1]);
    return 3 * sum;
}

// The adjoint of the sum is not known until the loop has ended.
template <class Real>
Real nonlinear(const Real* x, int n) {
    Real sum = 1;
    for (int i = 0; i < n; ++i) sum += exp(x[i] * x[0]);
    return x[1] * log(sum);
}

template <class Real>
Real two_sums(const Real* x, int n) {
    Real weights = 1, weighted = 0;
    for (int i = 0; i < n; ++i) {
        const Real weight = exp(x[i]);
        weights += weight;
        weighted += weight * x[n + i];
    }
    return weighted / weights;
}

// Not a sum: each iteration reads the total so far.
template <class Real>
Real read_midway(const Real* x, int n) {
    Real sum = 0.5;
    for (int i = 0; i < n; ++i) sum += sin(sum * x[i]);
    return sum;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "trip_counts.hpp"

int main() {
    test::expect_gradient_at_all_trip_counts("plain", plain<test::Dual>, plain_grad);
    test::expect_gradient_at_all_trip_counts("shared", shared<test::Dual>, shared_grad);
    test::expect_gradient_at_all_trip_counts("nonlinear", nonlinear<test::Dual>, nonlinear_grad);
    test::expect_gradient_at_all_trip_counts("two_sums", two_sums<test::Dual>, two_sums_grad);
    test::expect_gradient_at_all_trip_counts("read_midway", read_midway<test::Dual>, read_midway_grad);
    return test::verdict();
}
#endif
