// Functions whose derivatives use every runtime header between them.
// adjoin: -f 'mixture<double>' --wrt x
// adjoin: -f 'gathered<double>' --wrt x
// adjoin: -f 'stepped<double>' --wrt x
// adjoin: -f 'jittered<double>' --wrt x
// adjoin: -f 'diffused<double>' --wrt x --memory 12K
// adjoin: -f 'paired<double>' --wrt x
// adjoin: -f narrow --wrt x
// adjoin: -f square_into --wrt x --emit vjp
// adjoin: -f guarded --wrt x
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

using std::exp, std::log, std::sin, std::tanh;

// Lanes with an inner loop, whose adjoints all lanes share.
template <class Real>
Real mixture(const Real* x, int n) {
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        Real density = 0;
        for (int k = 0; k < 4; ++k) density += exp(-(x[4 + 2 * i] - x[k]) * (x[4 + 2 * i] - x[k]));
        sum += log(density);
    }
    return sum;
}

// Lanes with masks and addresses of their own. Addresses and `long` have 32 bits in WebAssembly.
template <class Real>
Real gathered(const Real* x, int n) {
    Real sum = 0;
    for (long i = 0; i < n; ++i) {
        const Real* pair = x[i] > 0 ? x : x + 2;
        if (i % 3 != 1) sum += pair[1] * tanh(x[n - 1 - i] * x[i / 4]);
    }
    return sum;
}

// std::uint64_t is `unsigned long` on x86-64, but wider than that in WebAssembly.
template <class Real>
Real jittered(const Real* x, int n) {
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        const std::uint64_t hash = static_cast<std::uint64_t>(i + 1) * 0x9E3779B97F4A7C15U;
        sum += sin(x[i] * static_cast<double>(hash >> 60U));
    }
    return sum;
}

// A recurrence in a growing vector, which the arena stores.
template <class Real>
Real stepped(const Real* x, int n) {
    std::vector<Real> states(1, x[0]);
    while (static_cast<int>(states.size()) <= n) states.push_back(sin(states.back()) * x[states.size()]);
    return states.back() + states[n / 2];
}

// Snapshots, a stencil in lanes, and a search.
template <class Real>
Real diffused(const Real* x, int n) {
    std::vector<Real> u(x, x + n + 2);
    std::vector<Real> next = u;
    for (int t = 0; t < 6; ++t) {
        for (int i = 1; i <= n; ++i) next[i] = u[i] + 0.2 * u[i - 1] * u[i + 1];
        u.swap(next);
    }
    Real top = -9;
    for (const Real& value : u)
        if (value > top) top = value;
    return top;
}

// A triangular loop, and a sum that is tried without guards.
template <class Real>
Real paired(const Real* x, int n) {
    Real sum = 0;
    for (int i = 0; i < n; ++i)
        for (int j = i + 1; j < n; ++j) sum += sin(x[j] * x[0]);
    return sum;
}

inline float narrow(const float* x, std::size_t n) {
    float sum = 0;
    for (std::size_t i = 0; i < n; ++i) sum += x[i] > 0 ? std::exp(x[i]) : x[i] * x[i];
    return sum;
}

// Its arguments may overlap, and `gain` has no adjoint, so adjoints are found by address.
inline void square_into(const double* x, double* y, const double& gain, int n) {
    for (int i = 0; i < n; ++i) y[i] = gain * x[i] * x[i];
}

inline int open_guards = 0;
struct Guard {
    Guard() { ++open_guards; }
    ~Guard() { --open_guards; }
};

// A failed `at` must wait for the destructor.
inline double guarded(const std::vector<double>& x) {
    const Guard guard;
    return x.at(0) * x.at(1);
}
