// Jacobians and Hessians from one recording, as a function with effects needs them.
// adjoin: -f relax --wrt y,gain --emit jvp,jacobian,sparse-jacobian --size y=n
// adjoin: -f chain --wrt x --emit hessian,sparse-hessian --size x=n
#pragma once

#include <cmath>
#include <vector>

inline int runs = 0;

// The last element is not touched, unless `reach` says so.
inline std::vector<double> relax(double* y, int n, float gain, int reach) {
    ++runs;
    for (int i = 0; i + 2 < n; ++i) y[i] = gain * y[i] * y[i + 1];
    return {y[reach], 1};
}

inline double chain(const double* x, int n) {
    ++runs;
    const double unused = x[0] * x[n - 1];
    double sum = unused > 1e9 ? 0 : std::fabs(x[0] + x[2]) + std::floor(x[1]) * x[3];
    for (int i = 0; i + 1 < n; ++i) sum += x[i] * x[i + 1];
    return sum + 1 / x[n - 1];
}

#ifdef DERIVATIVES
#include <stdexcept>

#include DERIVATIVES
#include "expect.hpp"

using test::expect, test::expect_all;
using Values = std::vector<double>;

void check_jacobians() {
    Values y = {2, 3, 5}, by_y(15), by_gain(5);
    expect_all("result", relax_jacobian(y.data(), 3, 10, 0, by_y.data(), by_gain.data()), {60, 1});
    expect_all("one step", y, {60, 3, 5});
    expect_all("by an output", by_y, {30, 20, 0, 0, 0, 0, 30, 20, 0, 0, 1, 0, 0, 0, 1});
    expect_all("by a float", by_gain, {6, 0, 6, 0, 0});
    expect("one run", runs == 1);
    expect("a size that is too small", test::throws<std::out_of_range>([&] {
               relax_jacobian(y.data(), 2, 10, 2, by_y.data(), by_gain.data());
           }));

    constexpr int n = 1000;
    y.assign(n, 0);
    y[8] = 2;
    adjoin::Sparse jacobian;
    relax_sparse_jacobian(y.data(), n, 10, 0, jacobian);
    expect("a band and a column, also at zero", jacobian.values().size() == 3 * (n - 1) + 2 && jacobian.sweeps() == 3);
    expect_all("entries", {jacobian.at(9, 7), jacobian.at(10, 9), jacobian.at(n + 1, n - 1)}, {20, 20, 1});
}

void check_hessians() {
    Values x = {1, 2.5, 3, 2}, d_x(4, 1), dense(16);
    runs = 0;
    test::expect_near("value", chain_hessian(x.data(), 4, d_x.data(), dense.data()), 24.5);
    expect_all("gradient", d_x, {4.5, 5, 6.5, 5.75});
    expect_all("Hessian", dense, {0, 1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 0, 1, 0.25});

    adjoin::Sparse hessian;
    chain_sparse_hessian(x.data(), 4, d_x.data(), hessian);
    expect("only what is curved and used", hessian.indices() == std::vector<int>{1, 0, 2, 1, 3, 2, 3});
    expect_all("its values", hessian.values(), {1, 1, 1, 1, 1, 1, 0.25});
    expect_all("the gradient is added once", d_x, {8, 9, 12, 10.5});
    expect("one run each", runs == 2);
}

int main() {
    check_jacobians();
    check_hessians();
    return test::verdict();
}
#endif
