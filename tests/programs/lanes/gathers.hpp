// Indices that differ by lane, and repeat within one set of lanes.
// adjoin: -f 'computed<double>' --wrt x
// ir shows: in_lanes
// adjoin: -f 'tabled<double>' --wrt x
// ir shows: in_lanes
// adjoin: -f 'mirrored<double>' --wrt x
// ir shows: in_lanes
// adjoin: -f 'by_value<double>' --wrt x
// builds: default native no-vectors
#pragma once
#include <cmath>
#include <vector>

using std::exp, std::log, std::sin, std::sqrt;

template <class Real>
Real computed(const Real* x, int n) {
    Real sum = 0;
    for (int i = 0; i < n; ++i) sum += exp(x[i / 4]) * x[i % 3];
    return sum;
}

template <class Real>
Real tabled(const Real* x, int n) {
    std::vector<int> picks(n);
    for (int i = 0; i < n; ++i) picks[i] = i * i / 2 % 4;
    Real sum = 0;
    for (int pick : picks) sum += sin(x[pick] * x[3 - pick]);
    return sum;
}

template <class Real>
Real mirrored(const Real* x, int n) {
    Real sum = 0;
    for (int i = 0; i < n; ++i) sum += exp(x[i] * x[n - 1 - i]);
    return sum;
}

template <class Real>
Real by_value(const Real* x, int n) {
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        const Real* pair = x[i] > 0 ? x : x + 2;
        sum += pair[0] * exp(pair[1] * x[i]);
    }
    return sum;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "trip_counts.hpp"

int main() {
    test::expect_gradient_at_all_trip_counts("computed", computed<test::Dual>, computed_grad);
    test::expect_gradient_at_all_trip_counts("tabled", tabled<test::Dual>, tabled_grad);
    test::expect_gradient_at_all_trip_counts("mirrored", mirrored<test::Dual>, mirrored_grad);
    test::expect_gradient_at_all_trip_counts("by_value", by_value<test::Dual>, by_value_grad);
    return test::verdict();
}
#endif
