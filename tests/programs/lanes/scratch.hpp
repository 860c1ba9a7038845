// Arrays declared outside a loop that each iteration writes before it reads.
// adjoin: -f 'on_stack<double>' --wrt x
// ir shows: at_once in_lanes
// adjoin: -f 'in_vector<double>' --wrt x
// ir shows: at_once in_lanes
// adjoin: -f 'accumulated<double>' --wrt x
// builds: default native no-vectors
#pragma once
#include <cmath>
#include <vector>

using std::exp, std::log, std::sin, std::sqrt;

template <class Real>
Real on_stack(const Real* x, int n) {
    Real work[3];
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        for (int k = 0; k < 3; ++k) work[k] = sin(x[k] * x[i + 3]);
        for (int k = 0; k < 3; ++k) sum += work[k] * work[2 - k];
    }
    return sum;
}

template <class Real>
Real in_vector(const Real* x, int n) {
    const int width = n / 2 + 1;
    std::vector<Real> work(width);
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        for (int k = 0; k < width; ++k) work[k] = exp(x[k] * x[i]);
        Real total = 0;
        for (int k = 0; k < width; ++k) total += work[k];
        sum += log(total);
    }
    return sum;
}

// Cleared, then added to at places that differ by lane.
template <class Real>
Real accumulated(const Real* x, int n) {
    std::vector<Real> bins(3);
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        for (int k = 0; k < 3; ++k) bins[k] = 1;
        for (int k = 0; k < 4; ++k) bins[(i + k) % 3] += x[i + k];
        sum += bins[0] * bins[1] * sin(bins[2]);
    }
    return sum;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "trip_counts.hpp"

int main() {
    test::expect_gradient_at_all_trip_counts("on_stack", on_stack<test::Dual>, on_stack_grad);
    test::expect_gradient_at_all_trip_counts("in_vector", in_vector<test::Dual>, in_vector_grad);
    test::expect_gradient_at_all_trip_counts("accumulated", accumulated<test::Dual>, accumulated_grad);
    return test::verdict();
}
#endif
