// Loops that fill an array or add to it, and inner loops whose length differs by lane.
// adjoin: -f 'filled<double>' --wrt x
// ir shows: replay in_lanes store_strided
// adjoin: -f 'forces<double>' --wrt x
// ir shows: replay in_lanes lowest
// adjoin: -f 'lower<double>' --wrt x
// ir shows: at_once in_lanes highest
// adjoin: -f 'rows<double>' --wrt x --lanes 4
// ir shows: in_lanes highest gather_data
// adjoin: -f 'overwritten<double>' --wrt x
// adjoin: -f 'scalar<double>' --wrt x --lanes off
// builds: default native no-vectors
#pragma once
#include <cmath>
#include <vector>

using std::exp, std::sin;

template <class Real>
Real mixed(const std::vector<Real>& u) {
    Real state = 0;
    for (const Real& value : u) state = 0.7 * state + sin(value);
    return state;
}

template <class Real>
Real filled(const Real* x, int n) {
    std::vector<Real> out(n, x[0]);
    for (int i = 0; i < n; ++i) {
        out[i] = x[i];
        for (int k = 0; k < n; ++k) out[i] += sin(x[i] * x[n + k]);
    }
    return mixed(out);
}

template <class Real>
Real forces(const Real* x, int n) {
    std::vector<Real> force(n);
    for (int i = 0; i < n; ++i)
        for (int j = i + 1; j < n; ++j) {
            const Real gap = x[i] - x[j];
            if (gap > 1.2) continue;
            const Real pull = gap * exp(-gap * gap) * x[n];
            force[i] -= pull;
            force[j] += pull;
        }
    return mixed(force);
}

template <class Real>
Real lower(const Real* x, int n) {
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        Real product = x[i];
        for (int j = 0; j < i; ++j) product = sin(product + x[j]);
        sum += product;
    }
    return sum;
}

template <class Real>
Real rows(const Real* x, int n) {
    std::vector<std::vector<int>> columns(n);
    for (int i = 0; i < n; ++i) columns[i].assign(i * i % 5, (3 * i + 1) % n);
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        Real row = 0;
        for (const int column : columns[i]) row += sin(x[column] + row);
        sum += row * x[i];
    }
    return sum;
}

/// Two iterations write each element, so their order matters.
template <class Real>
Real overwritten(const Real* x, int n) {
    std::vector<Real> out(n + 1);
    for (int i = 0; i < n; ++i)
        for (int k = 0; k < (n > 0 ? 2 : 0); ++k) out[i + k] = sin(x[i] * x[k]);
    return mixed(out);
}

template <class Real>
Real scalar(const Real* x, int n) { return forces(x, n); }

#ifdef DERIVATIVES
#include DERIVATIVES
#include "trip_counts.hpp"

int main() {
#define CHECK(name) test::expect_gradient_at_all_trip_counts(#name, name<test::Dual>, name##_grad);
    CHECK(filled) CHECK(forces) CHECK(lower) CHECK(rows) CHECK(overwritten) CHECK(scalar)
    return test::verdict();
}
#endif
