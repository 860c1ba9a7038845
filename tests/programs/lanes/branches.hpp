// Iterations that take different paths.
// adjoin: -f 'two_ways<double>' --wrt x
// ir shows: in_lanes
// adjoin: -f 'guarded<double>' --wrt x
// ir shows: in_lanes
// adjoin: -f 'skips<double>' --wrt x
// adjoin: -f 'ragged<double>' --wrt x
// adjoin: -f 'stops<double>' --wrt x
// builds: default native no-vectors
#pragma once
#include <cmath>
#include <vector>

using std::exp, std::log, std::sin, std::sqrt;

template <class Real>
Real two_ways(const Real* x, int n) {
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        if (x[i] > 0.5) sum += exp(x[i]) * x[0];
        else if (i % 3 == 0) sum -= x[i] * x[i + 1];
        else sum += sin(x[1]);
    }
    return sum;
}

// The lanes that are masked off would give NaN, or divide an integer by zero.
template <class Real>
Real guarded(const Real* x, int n) {
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        if (x[i] > 0) sum += log(x[i]) * sqrt(x[i]);
        if (i != 3) sum += (12 / (i - 3)) * exp(x[i]);
    }
    return sum;
}

template <class Real>
Real skips(const Real* x, int n) {
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        if (x[i] < 0) continue;
        sum += sqrt(x[i]) * x[i + 1];
    }
    return sum;
}

// The inner loop has another length in each lane.
template <class Real>
Real ragged(const Real* x, int n) {
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        Real product = 1;
        for (int k = 0; k < i % 4; ++k) product *= sin(x[i + k]);
        sum += product;
    }
    return sum;
}

template <class Real>
Real stops(const Real* x, int n) {
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        if (i > 4 && x[i] > 0.5) break;
        sum += exp(x[i]);
    }
    return sum;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "trip_counts.hpp"

int main() {
    test::expect_gradient_at_all_trip_counts("two_ways", two_ways<test::Dual>, two_ways_grad);
    test::expect_gradient_at_all_trip_counts("guarded", guarded<test::Dual>, guarded_grad);
    test::expect_gradient_at_all_trip_counts("skips", skips<test::Dual>, skips_grad);
    test::expect_gradient_at_all_trip_counts("ragged", ragged<test::Dual>, ragged_grad);
    test::expect_gradient_at_all_trip_counts("stops", stops<test::Dual>, stops_grad);
    return test::verdict();
}
#endif
