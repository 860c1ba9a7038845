// Matrix products, and solves with a triangle.
// adjoin: -f pick --wrt x --emit grad,jvp,hvp --fallback=none
// ir shows: multiply add_product subtract_product solve_triangular
#pragma once
#include <Eigen/Core>
#include <cmath>
#include <complex>

using namespace Eigen;

/// A matrix without symmetry, each of whose entries depends on an input.
inline MatrixXd sample(const double* x, int rows, int columns, int shift = 0) {
    MatrixXd m(rows, columns);
    for (int j = 0; j < columns; ++j)
        for (int i = 0; i < rows; ++i) m(i, j) = std::sin(x[(i + 2 * j + shift) % 6] + 1.3 * i + 0.7 * j * (i + shift + 1));
    return m;
}

/// A number that tells every entry from every other.
template <class X>
double weigh(const DenseBase<X>& given) {
    const typename X::PlainObject m = given;
    double sum = 0;
    for (int j = 0; j < m.cols(); ++j)
        for (int i = 0; i < m.rows(); ++i) sum += m(i, j) * (0.3 + 0.11 * i - 0.07 * j + 0.05 * m(i, j));
    return sum;
}

using RowMatrix = Matrix<double, Dynamic, Dynamic, RowMajor>;

inline double orders(const double* x) {
    const MatrixXd a = sample(x, 3, 4);
    const RowMatrix b = sample(x, 4, 2, 1);
    RowMatrix c = a * b;
    c.noalias() += (b.transpose() * a.transpose()).transpose();
    c.noalias() -= 0.5 * x[0] * a.rightCols(2) * b.topRows(2);
    c.col(1).noalias() += a * b.col(0);
    c.row(2).noalias() -= a.row(1) * b;
    return weigh(c) + weigh(a.col(0) * b.row(1)) + a.row(0) * b.col(1) + (a * b).diagonal().sum();
}

inline double overwritten_factors(const double* x) {
    MatrixXd a = sample(x, 3, 3);
    VectorXd v = sample(x, 3, 1, 2);
    for (int step = 0; step < 3; ++step) {
        v = a * v;
        a = a * a.transpose() / 3 + sample(x, 3, 3, step);
    }
    return weigh(v) + weigh(a);
}

inline double mapped(const double* x) {
    const MatrixXd store = sample(x, 6, 6);
    const Map<const MatrixXd, 0, Stride<Dynamic, Dynamic>> sparse(store.data(), 3, 2, {13, 2});
    return weigh(sparse * Map<const RowMatrix>(x, 2, 3)) + weigh(store.diagonal().transpose() * store.leftCols(2));
}

inline double fixed_sizes(const double* x) {
    const Matrix<double, 9, 10> large = sample(x, 9, 10);
    const Matrix<double, 2, 3> small = sample(x, 2, 3);
    return weigh(large * large.row(1).transpose()) + weigh(large * large.transpose()) + weigh(small.transpose() * small);
}

inline double empty(const double* x) {
    const MatrixXd none = sample(x, 3, 0) * sample(x, 0, 2);
    return weigh(none) + weigh(sample(x, 0, 2) * sample(x, 2, 2)) + x[0];
}

// The triangle that is not read holds other inputs.
inline double triangles(const double* x) {
    const MatrixXd a = sample(x, 3, 3), b = sample(x, 3, 2, 1), wide = sample(x, 2, 3, 2);
    MatrixXd c = a;
    c.triangularView<Upper>() = b * wide;
    c.triangularView<Lower>() += wide.transpose() * b.transpose();
    c.selfadjointView<Upper>().rankUpdate(b, x[1]);
    c.selfadjointView<Lower>().rankUpdate(b.col(0), b.col(1), x[2]);
    return weigh(c) + weigh(a.triangularView<UnitLower>() * b) + weigh(wide * a.triangularView<StrictlyUpper>()) +
           weigh(a.selfadjointView<Upper>() * b) + weigh(wide.row(0) * a.selfadjointView<Lower>());
}

inline double substitution(const double* x) {
    const MatrixXd a = sample(x, 3, 3) + 3 * MatrixXd::Identity(3, 3);
    RowMatrix wide = sample(x, 2, 3, 1);
    a.triangularView<Upper>().solveInPlace<OnTheRight>(wide);
    const VectorXd zero = VectorXd::Constant(3, x[6]);
    return weigh(wide) + weigh(a.triangularView<UnitLower>().solve(sample(x, 3, 2))) +
           weigh(a.transpose().triangularView<Lower>().solve(zero)) +
           weigh(Matrix3d(a).triangularView<Upper>().solve(Vector3d(x[6], 1, x[6])));
}

// The first product is infinite, but is not used.
inline double unused_infinity(const double* x) {
    MatrixXd a = sample(x, 2, 2);
    a(0, 0) = HUGE_VAL;
    const MatrixXd b = sample(x, 2, 3, 1), c = a * b;
    return weigh(c.row(1));
}

inline double other_scalars(const double* x) {
    const MatrixXcd z = sample(x, 3, 2).cast<std::complex<double>>() * std::complex<double>(x[0], 1);
    const MatrixXi counts = MatrixXi::Constant(2, 3, 2) * MatrixXi::Ones(3, 2);
    return weigh((z.adjoint() * sample(x, 3, 3, 1) * z).imag()) + weigh(sample(x, 2, 2) * counts.cast<double>());
}

// Each iteration is reversed at once, with its own matrices.
inline double sum_of_samples(const double* x) {
    const MatrixXd weights = sample(x, 2, 3);
    double sum = 0;
    for (int k = 0; k < 5; ++k) sum += (weights * sample(x, 3, 1, k)).array().tanh().matrix().squaredNorm();
    return sum;
}

/// A Hankel matrix, and one with equal columns, as maps that overlap themselves.
inline double overlapping(const double* x) {
    constexpr int n = 24;
    VectorXd signal = sample(x, 2 * n, 1);
    const MatrixXd thin = sample(x, n, 2, 1);
    const Map<const MatrixXd, 0, OuterStride<>> hankel(signal.data(), n, n, OuterStride<>(1));
    const Map<const MatrixXd, 0, Stride<Dynamic, Dynamic>> equal(signal.data(), n, n, {0, 1});
    return 0.01 * (weigh(hankel * thin) + weigh(equal * thin));
}

inline double pick(const double* x, int which) {
    switch (which) {
        case 0: return orders(x);
        case 1: return overwritten_factors(x);
        case 2: return mapped(x);
        case 3: return fixed_sizes(x);
        case 4: return empty(x);
        case 5: return triangles(x);
        case 6: return substitution(x);
        case 7: return unused_infinity(x);
        case 8: return other_scalars(x);
        case 9: return overlapping(x);
        default: return sum_of_samples(x);
    }
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "differences.hpp"

int main() {
    test::expect_differences(pick, pick_grad, pick_jvp, pick_hvp, 11, {0.3, -0.8, 1.1, 0.6, -0.4, 0.9, 0.0});
    return test::verdict();
}
#endif
