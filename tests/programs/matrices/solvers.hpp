// Dense solves, inverses and determinants.
// adjoin: -f pick --wrt x --emit grad,jvp,hvp --fallback=none
// ir shows: cholesky factor solve determinant pivots
// adjoin: -f failed --wrt x --emit grad,jvp,hvp --fallback=none
#pragma once
#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <Eigen/QR>
#include <cmath>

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

inline MatrixXd dominant(const double* x, int size) { return sample(x, size, size) + size * MatrixXd::Identity(size, size); }

// The two triangles differ, and each solver reads one.
inline double cholesky(const double* x) {
    const MatrixXd a = dominant(x, 4), b = sample(x, 4, 2, 1);
    const LLT<MatrixXd, Upper> upper(a);
    return weigh(a.llt().solve(b)) + weigh(upper.solve(b)) + weigh(MatrixXd(upper.matrixU())) +
           weigh(upper.reconstructedMatrix());
}

inline double pivoted_cholesky(const double* x) {
    const MatrixXd a = dominant(x, 4);
    LDLT<MatrixXd, Upper> upper;
    upper.compute(a);
    VectorXd v = sample(x, 4, 1);
    upper.solveInPlace(v);
    return weigh(v) + weigh(a.ldlt().solve(sample(x, 4, 2))) + weigh(upper.vectorD()) + (upper.isPositive() ? x[0] : 0);
}

inline double elimination(const double* x) {
    const MatrixXd a = sample(x, 3, 3) + 2 * MatrixXd::Identity(3, 3).rowwise().reverse();
    const PartialPivLU<MatrixXd> lu(a);
    VectorXd v = VectorXd::Constant(3, x[6]);
    v = lu.solve(v);
    const auto full = a.fullPivLu();
    return weigh(v) + weigh(lu.inverse()) + lu.determinant() + weigh(full.solve(sample(x, 3, 2))) * full.rank() +
           a.determinant() + weigh(a.inverse());
}

inline double small_sizes(const double* x) {
    const Matrix4d a = dominant(x, 4);
    const Matrix2d b = dominant(x, 2);
    return weigh(a.inverse()) + a.determinant() + weigh(b.inverse()) + weigh(a.topLeftCorner<3, 3>().inverse());
}

inline double singular_determinant(const double* x) {
    MatrixXd a = sample(x, 3, 3);
    a.row(2) = RowVector3d(1, 2, 3) * x[6];
    return a.determinant();
}

inline double least_squares(const double* x) {
    const MatrixXd tall = sample(x, 5, 3), b = sample(x, 5, 2, 1);
    return weigh(tall.householderQr().solve(b)) + weigh(tall.colPivHouseholderQr().solve(b.col(0)));
}

// Eigen reflects nothing here, since the entries below the diagonal are zero.
inline double triangular_input(const double* x) {
    MatrixXd a = dominant(x, 3);
    a.triangularView<StrictlyLower>().setConstant(x[6]);
    const HouseholderQR<MatrixXd> qr(a);
    return weigh(qr.solve(sample(x, 3, 1))) + qr.logAbsDeterminant() + qr.absDeterminant();
}

inline double newton(const double* x) {
    VectorXd v = VectorXd::Zero(3);
    PartialPivLU<MatrixXd> lu;
    for (int step = 0; step < 3; ++step) {
        MatrixXd jacobian = dominant(x, 3);
        const VectorXd residual = jacobian * v + v.array().cube().matrix() - sample(x, 3, 1);
        jacobian.diagonal().array() += 3 * v.array().square();
        v -= lu.compute(jacobian).solve(residual);
    }
    return weigh(v);
}

/// The matrix is not positive.
inline double failed(const double* x, bool checks) {
    const LLT<MatrixXd> llt(MatrixXd{{x[0], 2}, {2, x[1]}});
    return checks && llt.info() != Success ? x[0] * x[1] : llt.solve(Vector2d(1, 2)).sum();
}

inline double pick(const double* x, int which) {
    switch (which) {
        case 0: return cholesky(x);
        case 1: return pivoted_cholesky(x);
        case 2: return elimination(x);
        case 3: return small_sizes(x);
        case 4: return singular_determinant(x);
        case 5: return least_squares(x);
        case 6: return triangular_input(x);
        default: return newton(x);
    }
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "differences.hpp"

int main() {
    test::expect_differences(pick, pick_grad, pick_jvp, pick_hvp, 8, {0.3, -0.8, 1.1, 0.6, -0.4, 0.9, 0.0});
    const double x[] = {1, 3};
    std::vector<double> d_x(2);
    failed_grad(x, true, d_x.data());
    test::expect_all("a failure that is noticed", d_x, {3, 1});
    test::expect("a failure that is not", test::throws<std::domain_error>([&] { failed_grad(x, false, d_x.data()); }));
    double direction[] = {1, 10}, tangent = 0;
    failed_jvp(x, true, direction, tangent);
    test::expect("the tangent after a failure that is noticed", tangent == 13);
    failed_jvp(x, false, direction, tangent);
    test::expect("the tangent after one that is not", std::isnan(tangent));
    test::expect_hvp("a failure that is noticed", failed_grad, failed_hvp, {1, 3}, true);
    double product[2] = {};
    test::expect("the hvp after one that is not", test::throws<std::domain_error>([&] { failed_hvp(x, false, direction, d_x.data(), product); }));
    return test::verdict();
}
#endif
