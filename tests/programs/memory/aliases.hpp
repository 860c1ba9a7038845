// Storage is shared or reused only where nothing else can lead to it.
// adjoin: -f rebound --wrt x
// adjoin: -f in_tuple --wrt x
// adjoin: -f viewed --wrt x
// adjoin: -f chosen --wrt x
// adjoin: -f called --wrt x
// adjoin: -f opaque --wrt x
#pragma once
#include <cstdlib>
#include <tuple>
#include <vector>

template <class Real>
struct View {
    Real* first;
    Real& operator[](int i) const { return first[i]; }
};

template <class Real>
Real* second_of(Real* first, int depth) { return depth == 0 ? first : second_of(first + 1, depth - 1); }

/// `original` is written through an alias after it was copied, and read through it after later arrays were made.
template <class Real, class Alias>
Real around(const Real* x, int n, const Alias& alias_of) {
    std::vector<Real> original(x, x + n);
    const auto alias = alias_of(original.data());
    const std::vector<Real> copy = original;
    alias[1] *= alias[0];
    std::vector<Real> later(n, x[2]), last(n);
    for (int i = 0; i < n; ++i) last[i] = later[i] * copy[i];
    return last[1] * last[2] * alias[1] + alias[0] * copy[1];
}

template <class Real>
Real rebound_model(const Real* x, int n) {
    return around(x, n, [&](Real* first) {
        Real* moving = nullptr;
        for (int i = 0; i < n; ++i) moving = first + i % 2;
        return moving;
    });
}

template <class Real>
Real in_tuple_model(const Real* x, int n) {
    std::vector<std::tuple<int, Real*>> held(n);
    return around(x, n, [&](Real* first) {
        held[n / 2] = std::make_tuple(1, first);
        return std::get<1>(held[n - 3]);
    });
}

template <class Real>
Real viewed_model(const Real* x, int n) { return around(x, n, [](Real* first) { return View<Real>{first + 1}; }); }

template <class Real>
Real chosen_model(const Real* x, int n) {
    std::vector<Real> other(x, x + n);
    return around(x, n, [&](Real* first) { return x[0] > 0.0 ? first : other.data(); }) + other[1];
}

template <class Real>
Real called_model(const Real* x, int n) { return around(x, n, [&](Real* first) { return second_of(first, n - 5); }); }

int* pass_through(int* pointer);

template <class Real>
Real opaque_model(const Real* x, int n) {
    std::vector<int> order(n, 1);
    int* alias = pass_through(order.data());
    const std::vector<int> copy = order;
    alias[0] = 2;
    std::vector<Real> later(x, x + n);
    return later[copy[0]] * later[alias[0]] * later[alias[1]];
}

#define ENTRY(name) \
    inline double name(const double* x, int n) { return name##_model(x, n); }
ENTRY(rebound) ENTRY(in_tuple) ENTRY(viewed) ENTRY(chosen) ENTRY(called) ENTRY(opaque)

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int* pass_through(int* pointer) { return pointer; }

int main() {
    for (const double first : {0.7, -0.7}) {
        const std::vector<double> x = {first, 0.4, 0.9, 0.5, 0.3, 0.8};
#define CHECK(name) test::expect_gradient(#name, name##_model<test::Dual>, name##_grad, x, 6);
        CHECK(rebound) CHECK(in_tuple) CHECK(viewed) CHECK(chosen) CHECK(called) CHECK(opaque)
    }
    return test::verdict();
}
#endif
