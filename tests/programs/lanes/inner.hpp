// Innermost loops in lanes, inside loops that have none: stencils, fields, and arrays that may overlap.
// adjoin: -f 'stencil<double>' --wrt x
// ir shows: in_lanes add_nearby
// adjoin: -f 'shifted<double>' --wrt x
// ir shows: in_lanes apart
// adjoin: -f 'bodies<double>' --wrt x
// ir shows: in_lanes pitch
// adjoin: -f 'in_order<double>' --wrt x
// adjoin: -f 'widest<double>' --wrt x --lanes 16
// ir shows: add_nearby
// adjoin: -f 'narrowest<double>' --wrt x --lanes 2
// ir shows: apart
// builds: default native no-vectors
#pragma once
#include <cmath>
#include <vector>

using std::exp, std::sin, std::tanh;

template <class Real>
Real weighted(const std::vector<Real>& u) {
    Real sum = 0;
    for (unsigned i = 0; i < u.size(); ++i) sum += u[i] * (1.0 + i);
    return sum;
}

template <class Real>
Real stencil(const Real* x, int n) {
    std::vector<Real> u(x, x + n + 4), next = u;
    for (int t = 0; t < 5; ++t) {
        for (int i = 2; i < n + 2; ++i) next[i] = 0.3 * u[i - 2] * u[i + 1] + 0.2 * u[i] * x[i - 1] - x[i] * u[i + 2];
        u.swap(next);
    }
    return weighted(u);
}

/// The two arrays are one, a step apart either way, or far apart.
template <class Real>
Real shifted(const Real* x, int n) {
    std::vector<Real> u(x, x + 2 * n + 4);
    for (int round = 0; round < 5; ++round) {
        const Real* from = u.data() + (round < 4 ? round : n + 2);
        Real* to = u.data() + 1;
        for (int i = 0; i < n; ++i) to[i] = sin(from[i]) * x[i];
        for (int i = n - 1; i >= 0; --i) to[i] = tanh(from[i] + x[1]);
    }
    return weighted(u);
}

template <class Real>
Real bodies(const Real* x, int n) {
    struct Body { Real place; int kind; Real speed[2]; };
    std::vector<Body> all(n);
    for (int i = 0; i < n; ++i) all[i] = {x[i], i % 3, {x[n + i], x[0]}};
    for (int t = 0; t < 5; ++t)
        for (Body& body : all) {
            if (body.kind == 1) continue;
            body.speed[1] -= sin(body.place) * exp(-body.speed[0] * body.speed[0]);
            body.place += 0.1 * body.speed[1];
        }
    Real sum = 0;
    for (const Body& body : all) sum += body.place;
    return sum;
}

/// Each element needs the one before.
template <class Real>
Real in_order(const Real* x, int n) {
    std::vector<Real> u(x, x + n + 1);
    for (int i = 0; i < n; ++i) u[i + 1] = sin(u[i]) * x[i];
    return weighted(u);
}

template <class Real>
Real widest(const Real* x, int n) { return stencil(x, n) * bodies(x, n); }

template <class Real>
Real narrowest(const Real* x, int n) { return shifted(x, n); }

#ifdef DERIVATIVES
#include DERIVATIVES
#include "trip_counts.hpp"

int main() {
#define CHECK(name) test::expect_gradient_at_all_trip_counts(#name, name<test::Dual>, name##_grad);
    CHECK(stencil) CHECK(shifted) CHECK(bodies) CHECK(in_order) CHECK(widest) CHECK(narrowest)
    return test::verdict();
}
#endif
