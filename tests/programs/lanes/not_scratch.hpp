// Arrays that look like scratch, but carry values between iterations or out of the loop.
// adjoin: -f 'one_short<double>' --wrt x
// adjoin: -f 'sometimes_written<double>' --wrt x
// adjoin: -f 'read_first<double>' --wrt x
// adjoin: -f 'read_afterwards<double>' --wrt x
// adjoin: -f 'shrinking<double>' --wrt x
// builds: default native no-vectors
#pragma once
#include <cmath>
#include <vector>

using std::exp, std::log, std::sin, std::sqrt;

template <class Real>
Real one_short(const Real* x, int n) {
    std::vector<Real> work(3, x[0]);
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        for (int k = 0; k < 2; ++k) work[k] = sin(x[i + k]);
        for (int k = 0; k < 3; ++k) sum += work[k] * work[k];
        work[2] = work[0] * work[1];
    }
    return sum;
}

template <class Real>
Real sometimes_written(const Real* x, int n) {
    std::vector<Real> work(3, x[0]);
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        for (int k = 0; k < 3; ++k)
            if (x[i + k] > 0) work[k] = exp(x[i + k]);
        for (int k = 0; k < 3; ++k) sum += work[k] * x[i];
    }
    return sum;
}

template <class Real>
Real read_first(const Real* x, int n) {
    std::vector<Real> work(3, x[0]);
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        for (int k = 0; k < 3; ++k) work[k] = sin(x[i] + work[2 - k]);
        for (int k = 0; k < 3; ++k) sum += work[k];
    }
    return sum;
}

template <class Real>
Real read_afterwards(const Real* x, int n) {
    std::vector<Real> work(3, x[0]);
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        for (int k = 0; k < 3; ++k) work[k] = exp(x[i + k]);
        for (int k = 0; k < 3; ++k) sum += work[k] * x[k];
    }
    return sum + work[1];
}

// Each iteration writes less than the one before, and reads it all.
template <class Real>
Real shrinking(const Real* x, int n) {
    std::vector<Real> work(n);
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        for (int k = i; k < n; ++k) work[k] = sin(x[i] * x[k]);
        for (int k = 0; k < n; ++k) sum += work[k] * work[k];
    }
    return sum;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "trip_counts.hpp"

int main() {
    test::expect_gradient_at_all_trip_counts("one_short", one_short<test::Dual>, one_short_grad);
    test::expect_gradient_at_all_trip_counts("sometimes_written", sometimes_written<test::Dual>, sometimes_written_grad);
    test::expect_gradient_at_all_trip_counts("read_first", read_first<test::Dual>, read_first_grad);
    test::expect_gradient_at_all_trip_counts("read_afterwards", read_afterwards<test::Dual>, read_afterwards_grad);
    test::expect_gradient_at_all_trip_counts("shrinking", shrinking<test::Dual>, shrinking_grad);
    return test::verdict();
}
#endif
