// Time loops in the shapes that people write, with and without a budget.
// adjoin: -f in_place --wrt x --memory 1
// ir shows: snapshots
// adjoin: -f swapped --wrt x
// ir shows: snapshots
// adjoin: -f returned --wrt x --memory 12K
// ir shows: snapshots pooled
// adjoin: -f assigned --wrt x --memory 12K
// ir shows: snapshots
// adjoin: -f rotated --wrt x --memory 1
// ir shows: snapshots pooled
// adjoin: -f refilled --wrt x --memory 16K
// ir shows: snapshots pooled
// adjoin: -f recorded --wrt x --memory 16K
// ir shows: snapshots pooled
// adjoin: -f nested --wrt x --memory 16K
// ir shows: snapshots
// adjoin: -f until --wrt x --memory 12K
// ir shows: snapshots
// adjoin: -f twice --wrt x --memory 12K
// ir shows: snapshots
// adjoin: -f raw --wrt x --memory 12K
// ir shows: snapshots pooled
#pragma once
#include <cmath>
#include <utility>
#include <vector>

template <class Real>
Real energy(const std::vector<Real>& u) {
    Real sum = 0.0;
    for (const Real& value : u) sum += value * value;
    return sum;
}

template <class Real>
void advance(const std::vector<Real>& u, const Real& k, std::vector<Real>& next) {
    using std::sin;
    for (std::size_t i = 1; i + 1 < u.size(); ++i) next[i] = u[i] + 0.1 * k * sin(u[i]) * (u[i - 1] - u[i + 1]) * u[i - 1];
}

template <class Real>
std::vector<Real> advanced(const std::vector<Real>& u, const Real& k) {
    std::vector<Real> next(u.size(), k);
    advance(u, k, next);
    return next;
}

template <class Real>
Real in_place_model(const Real* x, int n, int steps) {
    using std::cos;
    std::vector<Real> u(x, x + n);
    Real running = 0.0;
    for (int t = 0; t < steps; ++t) {
        for (int i = 0; i < n; ++i) u[i] = 0.9 * u[i] + 0.2 * cos(u[(i + 1) % n]) * x[0];
        running = 0.5 * running + u[t % n];
    }
    u[0] *= running;
    return energy(u);
}

template <class Real>
Real swapped_model(const Real* x, int n, int steps) {
    std::vector<Real> u(x, x + n), next = u;
    for (int t = 0; t < steps; ++t) {
        for (int i = 1; i + 1 < n; ++i) next[i] = u[i] - 0.1 * (u[i] * (u[i] - u[i - 1]) + u[i + 1] * (u[i] - u[i + 1]));
        std::swap(u, next);
    }
    return energy(u);
}

template <class Real>
Real returned_model(const Real* x, int n, int steps) {
    std::vector<Real> u(x, x + n);
    for (int t = 0; t < steps; ++t) u = advanced(u, x[0]);
    return energy(advanced(u, x[1]));
}

template <class Real>
Real assigned_model(const Real* x, int n, int steps) {
    std::vector<Real> u(x, x + n), next(n);
    for (int t = 0; t < steps; ++t) {
        advance(u, x[0], next);
        u = next;
    }
    return energy(u);
}

template <class Real>
Real rotated_model(const Real* x, int n, int steps) {
    std::vector<Real> u(x, x + n), old = u;
    for (int t = 0; t < steps; ++t) {
        std::vector<Real> next = advanced(u, x[1]);
        for (int i = 0; i < n; ++i) next[i] -= 0.1 * old[i] * u[i];
        old = std::move(u);
        u = std::move(next);
    }
    return energy(u) + old[1];
}

template <class Real>
Real refilled_model(const Real* x, int n, int steps) {
    using std::sin;
    std::vector<Real> u(x, x + n), next;
    for (int t = 0; t < steps; ++t) {
        next.clear();
        for (int i = 0; i < n; ++i) next.push_back(u[i] + 0.1 * sin(u[(i + 1) % n]));
        u.swap(next);
    }
    return energy(u);
}

template <class Real>
Real recorded_model(const Real* x, int n, int steps) {
    using std::sin;
    std::vector<Real> u(x, x + n), history;
    for (int t = 0; t < steps; ++t) {
        for (int i = 0; i < n; ++i) u[i] += 0.1 * sin(u[(i + 1) % n]);
        history.push_back(u[0] * (t > 1 ? history[t / 2] : x[1]) * 0.3);
    }
    return energy(history);
}

template <class Real>
Real nested_model(const Real* x, int n, int steps) {
    std::vector<std::vector<Real>> u(3, std::vector<Real>(x, x + n)), next = u;
    for (int t = 0; t < steps; ++t) {
        for (int row = 0; row < 3; ++row) advance(u[row], u[(row + 1) % 3][row], next[row]);
        std::swap(u, next);
    }
    return energy(u[1]);
}

template <class Real>
Real until_model(const Real* x, int n, int steps) {
    using std::cos;
    std::vector<Real> u(x, x + n);
    for (Real time = 0.0; time < 0.1 * steps;) {
        const Real dt = 0.1 + 0.01 * cos(u[0]);
        for (int i = 1; i < n; ++i) u[i - 1] += dt * cos(u[i]);
        if (u[1] > 1e3) break;
        time += dt;
    }
    return energy(u);
}

template <class Real>
Real twice_model(const Real* x, int n, int steps) {
    using std::sin;
    std::vector<Real> u(x, x + n), next = u;
    Real between = 1.0;
    if (steps % 5 != 2) {
        Real drift = x[0];
        for (int t = steps; t > 0; --t) {
            advance(u, drift, next);
            drift = sin(drift + next[1]);
            u.swap(next);
        }
        between = drift * x[2] * u[1];
    }
    u[2] *= between;
    for (int t = 0; t < steps; ++t)
        for (int i = 1; i < n; ++i) u[i] = sin(u[i]) + 0.1 * u[i - 1];
    return energy(u) * between;
}

template <class Real>
Real raw_model(const Real* x, int n, int steps) {
    Real* u = nullptr;
    for (int t = 0; t <= steps; ++t) {
        Real* next = new Real[n]();
        for (int i = t % 2; i < n; ++i) next[i] = u ? 0.5 * x[i] + 0.3 * u[i] * u[(i + 1) % n] : x[i];
        delete[] u;
        u = next;
    }
    const Real result = u[0] + u[1] * u[n - 1];
    delete[] u;
    return result;
}

#define ENTRY(name) \
    inline double name(const double* x, int n, int steps) { return name##_model(x, n, steps); }
ENTRY(in_place) ENTRY(swapped) ENTRY(returned) ENTRY(assigned) ENTRY(rotated) ENTRY(refilled) ENTRY(recorded)
ENTRY(nested) ENTRY(until) ENTRY(twice) ENTRY(raw)

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int main() {
    const std::vector<double> x = {0.7, 0.4, 0.9, 0.5, 0.3, 0.8};
    for (const int steps : {0, 1, 2, 3, 7, 16, 53}) {
#define CHECK(name) test::expect_gradient(#name " " + std::to_string(steps), name##_model<test::Dual>, name##_grad, x, 6, steps);
        CHECK(in_place) CHECK(swapped) CHECK(returned) CHECK(assigned) CHECK(rotated) CHECK(refilled) CHECK(recorded)
        CHECK(nested) CHECK(until) CHECK(twice) CHECK(raw)
    }
    return test::verdict();
}
#endif
