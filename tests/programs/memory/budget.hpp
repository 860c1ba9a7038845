// A budget holds however long the loop is, and steps that run again draw, print and count only once.
// adjoin: -f decay --wrt x --memory 2M
// adjoin: -f renewed --wrt x --memory 2M
// adjoin: -f noisy --wrt x --memory 12K
// ir shows: snapshots
// adjoin: -f written --wrt k --emit grad,vjp --memory 12K
// ir shows: snapshots
// builds: optimized
#pragma once
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <sstream>
#include <vector>

/// Each step takes u to u / (1 + u), so that after t steps it is x / (1 + t x). Its length shows only as it runs.
inline double decay(const double* x, int n, double end) {
    std::vector<double> u(x, x + n);
    while (u[0] > end)
        for (double& value : u) value /= 1 + value;
    double sum = 0;
    for (const double value : u) sum += value;
    return sum;
}

inline double renewed(const double* x, int n, int steps) {
    std::vector<double> u(x, x + n);
    for (int t = 0; t < steps; ++t) {
        std::vector<double> next(u.size());
        for (int i = 0; i < n; ++i) next[i] = u[i] / (1 + u[i]);
        u = std::move(next);
    }
    return u[0] + u[n - 1];
}

inline int steps_taken = 0;

template <class Real>
Real noisy_model(const Real* x, int steps, std::mt19937& random, std::ostream& log) {
    using std::sin;
    std::normal_distribution<double> shock(0, 0.1);
    Real price = x[0];
    for (int t = 0; t < steps; ++t) {
        price += x[1] * sin(price) * shock(random) + 1e-3 * (std::rand() % 3) * price;
        log << t << ' ';
        ++steps_taken;
    }
    return price;
}

inline double noisy(const double* x, int steps, std::mt19937& random, std::ostream& log) {
    return noisy_model(x, steps, random, log);
}

inline double written(double k, double* u, int steps) {
    for (int t = 0; t < steps; ++t)
        for (int i = 0; i < 3; ++i) u[i] *= k;
    return u[0];
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "counting_new.hpp"
#include "dual.hpp"

void check_budget(int steps) {
    const int n = 4000;
    const std::vector<double> x(n, 0.5);
    const double slope = 1 / std::pow(1 + 0.5 * steps, 2);
    const double most = 2.4 * (1 << 20);
    std::vector<double> d_x(n);
    adjoin::release_memory();
    const double end = 0.5 / (1 + 0.5 * (steps - 0.5));
    test::expect("within the budget", test::peak_of([&] { decay_grad(x.data(), n, end, d_x.data()); }) < most);
    test::expect_near("decay", d_x[n - 1] / slope, 1, 1e-10);
    adjoin::release_memory();
    test::expect("renewed within the budget", test::peak_of([&] { renewed_grad(x.data(), n, steps, d_x.data()); }) < most);
    test::expect_near("renewed", d_x[n - 1] / slope, 2, 1e-10);
}

void check_too_small() {
    const int n = 200000;
    const std::vector<double> x(n, 0.5);
    std::vector<double> d_x(n);
    std::size_t needed = 0;
    try {
        decay_grad(x.data(), n, 0.1, d_x.data());
    } catch (const adjoin::BudgetTooSmall& error) {
        needed = error.needed;
        test::expect("the message has the need", std::string(error.what()).find(std::to_string(needed)) != std::string::npos);
    }
    test::expect("a step needs a few arrays", needed > 2 * 8 * n && needed < 10 * 8 * n);
}

void check_effects(int steps) {
    std::mt19937 random(3), same(3);
    std::ostringstream log, same_log;
    const test::Dual duals[] = {{1.5, 0}, {0.8, 1}};
    std::srand(1);
    const test::Dual want = noisy_model(duals, steps, same, same_log);
    const int next_draw = std::rand();
    const double x[] = {1.5, 0.8};
    double d_x[2] = {};
    steps_taken = 0;
    std::srand(1);
    test::expect_near("noisy: value", noisy_grad(x, steps, random, log, d_x), want.value);
    test::expect_near("noisy: slope", d_x[1], want.slope, 1e-10);
    test::expect("draws once", random == same && std::rand() == next_draw);
    test::expect("prints once", log.str() == same_log.str());
    test::expect("counts once", steps_taken == steps);
}

void check_outputs(int steps) {
    const double k = 1.01, gain = std::pow(k, steps), slope = steps * gain / k;
    std::vector<double> u = {1, 2, 3}, d_u = {0, 1, 1};
    double d_k = 0;
    written_grad(k, u.data(), steps, d_k);
    test::expect_near("written", d_k, slope);
    test::expect_all("the caller gets the last state", u, {gain, 2 * gain, 3 * gain});
    u = {1, 2, 3};
    d_k = 0;
    written_vjp(k, u.data(), steps, d_k, d_u.data(), 2);
    test::expect_near("vjp", d_k, 7 * slope);
    test::expect_all("vjp: adjoints", d_u, {2 * gain, gain, gain});
    test::expect_all("vjp: state", u, {gain, 2 * gain, 3 * gain});
}

int main() {
    check_budget(100);
    check_budget(1000);
    check_too_small();
    for (const int steps : {0, 1, 9, 200}) {
        check_effects(steps);
        check_outputs(steps);
    }
    return test::verdict();
}
#endif
