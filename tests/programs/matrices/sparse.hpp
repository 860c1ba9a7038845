// Sparse products and solves.
// adjoin: -f pick --wrt x --emit grad,jvp,hvp --fallback=none
// ir shows: factor_sparse solve
#pragma once
#include <Eigen/Sparse>
#include <cmath>
#include <vector>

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

using Stored = SparseMatrix<double>;

// One stored entry is zero, and two triplets add up.
inline Stored banded(const double* x, int rows, int columns) {
    std::vector<Triplet<double>> entries = {{rows - 1, 0, x[6]}, {0, 0, x[5]}};
    for (int i = 0; i < rows; ++i)
        for (int j = i > 0 ? i - 1 : 0; j <= i + 1 && j < columns; ++j)
            entries.emplace_back(i, j, (i == j ? 4 : 0) + std::sin(x[(2 * i + j) % 6]));
    Stored a(rows, columns);
    a.setFromTriplets(entries.begin(), entries.end());
    return a;
}

inline double products(const double* x) {
    const Stored a = banded(x, 5, 4);
    const SparseMatrix<double, RowMajor> gram = a.transpose() * a + x[0] * banded(x, 4, 4);
    return weigh(a * sample(x, 4, 2)) + weigh(sample(x, 1, 5) * a) + weigh(MatrixXd(gram)) + a.norm() +
           weigh(gram.selfadjointView<Upper>() * sample(x, 4, 1));
}

inline double symmetric(const double* x) {
    const SimplicialLLT<Stored, Upper> solver(banded(x, 5, 5));
    return weigh(solver.solve(sample(x, 5, 2))) + weigh(solver.solve(VectorXd::Constant(5, x[6])));
}

inline double general(const double* x) {
    SparseLU<Stored> solver;
    solver.compute(banded(x, 5, 5));
    return solver.info() == Success ? weigh(solver.solve(sample(x, 5, 1))) : 0;
}

// The solver looks at the matrix as it is when it solves.
inline double iterative(const double* x) {
    Stored a = banded(x, 5, 5);
    ConjugateGradient<Stored> solver(a);
    a.coeffRef(1, 0) *= 1 + x[3];
    return weigh(solver.setTolerance(1e-15).setMaxIterations(50).solve(sample(x, 5, 1)));
}

inline double substitution(const double* x) {
    const Stored a = banded(x, 4, 4);
    return weigh(a.triangularView<Lower>().solve(VectorXd::Constant(4, x[6]))) +
           weigh(a.transpose().triangularView<UnitUpper>().solve(sample(x, 4, 2)));
}

inline double pick(const double* x, int which) {
    switch (which) {
        case 0: return products(x);
        case 1: return symmetric(x);
        case 2: return general(x);
        case 3: return substitution(x);
        default: return iterative(x);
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
