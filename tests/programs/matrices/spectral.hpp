// The symmetric eigenproblem and the singular value decomposition.
// adjoin: -f pick --wrt x --emit grad,jvp,hvp --fallback=none
// ir shows: symmetric_eigen singular_values
#pragma once
#include <Eigen/Eigenvalues>
#include <Eigen/SVD>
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

// Only the lower triangle is read.
inline double eigenvectors(const double* x) {
    const SelfAdjointEigenSolver<MatrixXd> solver(sample(x, 4, 4) + 4 * MatrixXd::Identity(4, 4));
    return weigh(solver.eigenvalues()) + weigh(solver.eigenvectors().cwiseAbs2()) + weigh(solver.operatorSqrt());
}

// The iteration has nothing to do here.
inline double diagonal_input(const double* x) {
    MatrixXd a = MatrixXd::Constant(3, 3, x[6]);
    a.diagonal() << x[0], x[1], x[2];
    return weigh(SelfAdjointEigenSolver<MatrixXd>(a).eigenvectors().cwiseAbs2() * sample(x, 3, 1)) +
           weigh(a.selfadjointView<Lower>().eigenvalues());
}

inline double repeated_values(const double* x) {
    const MatrixXd a = MatrixXd::Identity(3, 3) * x[2] + x[6] * sample(x, 3, 3);
    return SelfAdjointEigenSolver<MatrixXd>(a, EigenvaluesOnly).eigenvalues().array().exp().sum();
}

inline double generalized(const double* x) {
    const GeneralizedSelfAdjointEigenSolver<MatrixXd> solver(sample(x, 3, 3), sample(x, 3, 3, 1) + 3 * MatrixXd::Identity(3, 3));
    return weigh(solver.eigenvalues()) + weigh(solver.eigenvectors().cwiseAbs2());
}

inline double singular_vectors(const double* x) {
    const JacobiSVD<MatrixXd> tall(sample(x, 4, 2), ComputeThinU | ComputeThinV);
    const JacobiSVD<MatrixXd> wide(sample(x, 2, 3, 1));
    return weigh(tall.matrixU() * tall.matrixV().transpose()) + weigh(tall.solve(sample(x, 4, 1, 2))) +
           weigh(wide.singularValues());
}

inline double pick(const double* x, int which) {
    switch (which) {
        case 0: return eigenvectors(x);
        case 1: return diagonal_input(x);
        case 2: return repeated_values(x);
        case 3: return generalized(x);
        default: return singular_vectors(x);
    }
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "differences.hpp"

int main() {
    test::expect_differences(pick, pick_grad, pick_jvp, pick_hvp, 5, {0.3, -0.8, 1.1, 0.6, -0.4, 0.9, 0.0});
    return test::verdict();
}
#endif
