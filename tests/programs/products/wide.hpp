// Jacobians and Hessians whose sweeps take a direction in each lane.
// adjoin: -f powers --wrt x,pair --emit jacobian --size x=n,y=m --fallback=none --no-alias
// adjoin: -f chain --wrt x --emit hessian,sparse-hessian --fallback=none
// adjoin: -f single --wrt x --emit jacobian --fallback=none --no-alias
// adjoin: -f triangle --wrt x --emit hessian --fallback=none
// builds: default native no-vectors
#pragma once
#include <array>
#include <vector>

struct Pair {
    double gain, shift;
};

inline double power(double x, int k) { return k == 0 ? 1 : x * power(x, k - 1); }

/// y[i] = gain * sum of x[j]^(i + 1), + shift
inline void powers(const double* x, int n, const Pair& pair, double* y, int m) {
    std::vector<Pair> terms;
    for (int i = 0; i < m; ++i) {
        terms.push_back({0, pair.shift});
        for (int j = 0; j < n; ++j) terms.back().gain += power(x[j], i + 1);
    }
    for (int i = 0; i < m; ++i) y[i] = pair.gain * terms[i].gain + terms[i].shift;
}

/// The sum of x[i]^3 x[i + 1], by a loop whose length is not known.
inline double chain(const std::vector<double>& x) {
    double sum = 0;
    for (std::size_t i = 0; i + 1 < x.size(); ++i) {
        double term = x[i + 1];
        for (unsigned left = 4; left != 0; left /= 2) term *= x[i];
        sum += term;
    }
    return sum;
}

inline float single(const std::array<float, 3>& x, double& twice) {
    twice = 2.0 * x[0] * x[2];
    return x[0] > 0 ? x[0] * x[1] : 1;
}

inline double triangle(const std::vector<double>& x) {
    double total = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        double sum = 0;
        for (std::size_t j = 0; j <= i; ++j) sum += x[j];
        total += sum * sum;
    }
    return total;
}

#ifdef DERIVATIVES
#include <cmath>

#include DERIVATIVES
#include "expect.hpp"

using test::expect_all;
using Vector = std::vector<double>;

// These fail to compile unless the wide products exist.
[[maybe_unused]] const auto forward = &powers_jacobian_wide_jvp;
[[maybe_unused]] const auto reverse = &powers_jacobian_wide_vjp;
[[maybe_unused]] const auto second = &chain_hessian_wide_hvp;
[[maybe_unused]] const auto narrow = &single_jacobian_wide_vjp;

Vector ramp(int n) {
    Vector x;
    for (int j = 0; j < n; ++j) x.push_back(0.5 + 0.125 * j);
    return x;
}

void check_powers(int n, int m) {
    const Vector x = ramp(n);
    Vector y(m), by_x(m * n), by_pair(2 * m), want_x, want_pair;
    powers_jacobian(x.data(), n, {3, 4}, y.data(), m, by_x.data(), by_pair.data());
    for (int i = 0; i < m; ++i) {
        double sum = 0;
        for (const double each : x) {
            want_x.push_back(3 * (i + 1) * std::pow(each, i));
            sum += std::pow(each, i + 1);
        }
        want_pair.insert(want_pair.end(), {sum, 1});
        test::expect_near("a value", y[i], 3 * sum + 4);
    }
    expect_all("by x", by_x, want_x);
    expect_all("by the struct", by_pair, want_pair);
}

void check_chain(std::size_t n) {
    const Vector x = ramp(static_cast<int>(n));
    Vector gradient(n), hessian(n * n), want(n * n), want_gradient(n), from_sparse;
    chain_hessian(x, gradient, hessian.data());
    for (std::size_t i = 0; i + 1 < n; ++i) {
        want_gradient[i] += 3 * x[i] * x[i] * x[i + 1];
        want_gradient[i + 1] += x[i] * x[i] * x[i];
        want[i * n + i] = 6 * x[i] * x[i + 1];
        want[i * n + i + 1] = want[(i + 1) * n + i] = 3 * x[i] * x[i];
    }
    expect_all("a Hessian", hessian, want);
    expect_all("its gradient", gradient, want_gradient);
    adjoin::Sparse sparse;
    chain_sparse_hessian(x, gradient, sparse);
    for (std::size_t k = 0; k < n * n; ++k)
        from_sparse.push_back(sparse.at(static_cast<int>(k / n), static_cast<int>(k % n)));
    expect_all("a sparse one", from_sparse, want);
}

int main() {
    for (const int n : {1, 7, 11})
        for (const int m : {1, 9, 14}) check_powers(n, m);
    for (const std::size_t n : {1U, 5U, 9U, 18U}) check_chain(n);
    double twice = 0;
    Vector jacobian(6);
    single_jacobian({2, 3, 5}, twice, jacobian.data());
    expect_all("two precisions", jacobian, {3, 2, 0, 10, 0, 4});
    Vector gradient(3), hessian(9);
    triangle_hessian({1, 2, 3}, gradient, hessian.data());
    expect_all("inner loops of unequal length", hessian, {6, 4, 2, 4, 4, 2, 2, 2, 2});
    return test::verdict();
}
#endif
