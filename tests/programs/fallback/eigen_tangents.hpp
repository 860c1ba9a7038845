// The jvp and the hvp of those solvers of Eigen's that skip zeros, or stop when their values have converged.
// adjoin: -f pick --wrt x --emit jvp,hvp --fallback=always
#pragma once

#include <Eigen/Dense>
#include <Eigen/IterativeLinearSolvers>

using Eigen::MatrixXd;

// At the test's point it is diagonal.
inline MatrixXd matrix(const double* x, int rows, int columns) {
    MatrixXd a(rows, columns);
    for (int i = 0; i < rows; ++i)
        for (int j = 0; j < columns; ++j) a(i, j) = i == j ? (i + 1) * (i + x[0]) : x[1 + (i + 2 * j) % 3] * (j + x[0]);
    return a;
}

// It does not depend on the signs of vectors that come in pairs.
inline double summary(const MatrixXd& a) {
    double sum = 0;
    for (int i = 0; i < a.size(); ++i) sum += std::sin(a(i) + i);
    return sum;
}

inline MatrixXd outer(const MatrixXd& a, int i, const MatrixXd& b, int j) { return a.col(i).lazyProduct(b.col(j).transpose()); }

inline double least_squares(const MatrixXd& a, const double* x) {
    const Eigen::HouseholderQR<MatrixXd> qr(a);
    return summary(qr.solve(matrix(x, 3, 1))) + summary(qr.transpose().solve(matrix(x, 2, 2)));
}

inline double singular(const MatrixXd& a, const double* x) {
    const Eigen::JacobiSVD<MatrixXd, Eigen::HouseholderQRPreconditioner> svd(a, Eigen::ComputeFullU | Eigen::ComputeFullV);
    const MatrixXd& longer = a.rows() > a.cols() ? svd.matrixU() : svd.matrixV();
    return summary(svd.singularValues()) + summary(outer(svd.matrixU(), 1, svd.matrixV(), 1)) +
           summary(outer(longer, 2, longer, 2)) + summary(svd.solve(matrix(x, static_cast<int>(a.rows()), 1)));
}

inline double symmetric(const MatrixXd& a, bool uses_vectors) {
    const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(a);
    const double values = solver.eigenvalues().array().log().sum();
    return uses_vectors ? values + summary(outer(solver.eigenvectors(), 1, solver.eigenvectors(), 1)) : values;
}

inline double iterated(const MatrixXd& a, const double* x) {
    const Eigen::ConjugateGradient<MatrixXd, Eigen::Lower> solver(a);
    const Eigen::VectorXd solution = solver.solve(Eigen::VectorXd(matrix(x, 3, 1)));
    return summary(solution);
}

inline double pick(const double* x, int which) {
    if (which == 0) return least_squares(matrix(x, 3, 2), x);
    if (which == 1) return singular(matrix(x, 3, 2), x);
    if (which == 2) return singular(matrix(x, 2, 3), x);
    if (which == 3) return symmetric(matrix(x, 3, 3), true);
    if (which == 4) return iterated(matrix(x, 3, 3), x);
    if (which == 5) return Eigen::AngleAxisd(Eigen::Quaterniond(1, x[1], x[2], x[0])).angle();
    MatrixXd repeated = matrix(x, 2, 2);
    repeated(1, 1) = x[0];
    return symmetric(repeated, which == 7);
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "second_differences.hpp"

int main() {
    std::vector<double> x = {1.5, 0, 0, 0}, direction = {1, 2, 3, 4}, d_x(4), hv_x(4);
    test::expect_second_differences(pick, pick_jvp, pick_hvp, 6, x);
    test::expect_second_differences(pick, pick_jvp, pick_hvp, 6, {1.5, 0.2, -0.1, 0.3});

    double tangent = 0;
    pick_jvp(x.data(), 6, direction.data(), tangent);
    test::expect_near("a symmetric function of repeated values", tangent, 2 / 1.5);
    test::expect("its curvature", test::throws<std::domain_error>([&] {
                     pick_hvp(x.data(), 6, direction.data(), d_x.data(), hv_x.data());
                 }));
    test::expect("their vectors",
                 test::throws<std::domain_error>([&] { pick_jvp(x.data(), 7, direction.data(), tangent); }));
    return test::verdict();
}
#endif
