// Sparse Jacobians and Hessians: their patterns, their values, and how many sweeps they take.
// adjoin: -f band --wrt x --emit sparse-jacobian --fallback=none
// adjoin: -f arrow --wrt x --emit sparse-jacobian --fallback=none
// adjoin: -f blocks --wrt x --emit sparse-jacobian --size x=3*n,y=2*n --fallback=none
// adjoin: -f chain --wrt x,hub --emit sparse-hessian --fallback=none
// adjoin: -f mixed --wrt x --emit sparse-hessian,hessian --fallback=none
// adjoin: -f switched --wrt x --emit sparse-jacobian --fallback=none
// builds: optimized
#pragma once
#include <cmath>
#include <vector>

using Vector = std::vector<double>;

inline void band(const Vector& x, Vector& y) {
    for (std::size_t i = 1; i + 1 < x.size(); ++i) y[i - 1] = x[i - 1] - x[i] * x[i + 1];
}

/// A full row and a full column.
inline double arrow(const Vector& x, Vector& y) {
    double sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        y[i] = x[0] * x[i];
        sum += x[i] * x[i];
    }
    return sum;
}

inline void blocks(const double* x, int n, double* y) {
    for (int i = 0; i < n; ++i) {
        y[2 * i] = x[3 * i] * x[3 * i + 1] * x[3 * i + 2];
        y[2 * i + 1] = x[3 * i] + x[3 * i + 1] + x[3 * i + 2];
    }
}

inline double chain(const Vector& x, double hub) {
    double sum = 0;
    for (std::size_t i = 0; i + 1 < x.size(); ++i) sum += x[i] * x[i + 1] + hub * x[i];
    return sum;
}

inline double mixed(const Vector& x) {
    double many = 0;
    for (std::size_t i = 10; i < x.size(); ++i) many += x[i];
    return std::fabs(x[0] + x[1]) + std::fmax(x[2], x[3]) + x[4] / x[5] + std::floor(x[6]) * x[7] + std::exp(x[8]) +
           x[9] * many;
}

inline Vector switched(const Vector& x) {
    Vector y(1);
    y[0] = 2 * x[x[0] > 0 ? 1 : 2];
    return y;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

using test::expect, test::expect_all;

Vector counting(int n) {
    Vector x(n);
    for (int i = 0; i < n; ++i) x[i] = i;
    return x;
}

/// `entry(i, j)` is the right value of each entry that is stored.
template <class Entry>
bool has_values(const adjoin::Sparse& matrix, Entry entry) {
    for (int i = 0; i < matrix.rows(); ++i)
        for (int k = matrix.starts()[i]; k < matrix.starts()[i + 1]; ++k)
            if (matrix.values()[k] != entry(i, matrix.indices()[k])) return false;
    return true;
}

void check_size(int n) {
    const Vector x = counting(n);
    const std::size_t size = x.size();
    Vector y(n - 2);
    adjoin::Sparse matrix;
    band_sparse_jacobian(x, y, matrix);
    expect("band", matrix.rows() == n - 2 && matrix.columns() == n && matrix.values().size() == 3 * (size - 2));
    expect("its values", has_values(matrix, [](int i, int j) { return j == i ? 1 : j == i + 1 ? -(i + 2) : -(i + 1); }));
    expect("its sweeps", matrix.sweeps() == 3);

    y.resize(n);
    arrow_sparse_jacobian(x, y, matrix);
    expect("arrow", matrix.values().size() == 3 * size - 1 && matrix.sweeps() == 3);
    expect("its values", has_values(matrix, [](int i, int j) { return i == 0 ? 2 * j : j == 0 ? i - 1 : 0; }));

    adjoin::Sparse by_rows;
    blocks_sparse_jacobian(x.data(), n / 3, y.data(), by_rows);
    expect("blocks, by rows", by_rows.sweeps() == 2 && by_rows.values().size() == size / 3 * 6);
    expect("their values", has_values(by_rows, [](int i, int j) {
               const double a = i / 2 * 3;
               return i % 2 == 1 ? 1 : j % 3 == 0 ? (a + 1) * (a + 2) : j % 3 == 1 ? a * (a + 2) : a * (a + 1);
           }));

    Vector d_x(n);
    double d_hub = 0;
    adjoin::Sparse hessian;
    chain_sparse_hessian(x, 5, d_x, d_hub, hessian);
    expect("Hessian", hessian.rows() == n + 1 && hessian.values().size() == 4 * (size - 1) && hessian.sweeps() <= 4);
    expect("its values", has_values(hessian, [](int, int) { return 1; }));
    expect_all("its gradient", {d_x[0], d_x[1], d_hub}, {6, 7, 0.5 * (n - 1.0) * (n - 2.0)});
}

void check_structure() {
    constexpr int n = 60;
    Vector x(n), d_x(n), dense(n * n);
    x[5] = 2;
    adjoin::Sparse hessian;
    mixed_sparse_hessian(x, d_x, hessian);
    expect("only what is not linear, also at zero", hessian.values().size() == 3 + 1 + 2 * (n - 10));
    x = counting(n);
    hessian.keep_pattern();
    mixed_sparse_hessian(x, d_x, hessian);
    expect_all("entries", {hessian.at(4, 5), hessian.at(5, 5), hessian.at(8, 8), hessian.at(40, 9), hessian.at(0, 1)},
               {-1 / 25.0, 8 / 125.0, std::exp(8), 1, 0});
    mixed_hessian(x, d_x, dense.data());
    for (int k = 0; k < n * n; ++k) test::expect_near("dense and sparse", hessian.at(k / n, k % n), dense[k]);
}

void check_growth() {
    adjoin::Sparse matrix;
    switched_sparse_jacobian({1, 0, 0}, matrix);
    expect("one branch", matrix.indices() == std::vector<int>{1});
    switched_sparse_jacobian({-1, 0, 0}, matrix);
    expect("both", matrix.indices() == std::vector<int>{1, 2} && matrix.values() == Vector{0, 2});
    switched_sparse_jacobian({-1, 0, 0, 0}, matrix);
    expect("another shape", matrix.columns() == 4 && matrix.indices() == std::vector<int>{2});
}

int main() {
    check_size(100);
    check_size(100000);
    check_structure();
    check_growth();
    return test::verdict();
}
#endif
