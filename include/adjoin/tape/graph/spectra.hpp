// How eigenvalues, singular values and their vectors change with their matrix. See Note [Midpoints].
#pragma once

#include <cmath>
#include <vector>

#include "changes.hpp"

namespace adjoin::graph {

/// The values are sorted. Those that differ by no more than `resolution` are taken to be equal.
template <class Real>
bool is_repeated(const Matrix<Real>& values, Index i, double resolution) {
    const auto is_near = [&](Index j) { return std::abs(values(i, 0).value() - values(j, 0).value()) <= resolution; };
    return (i > 0 && is_near(i - 1)) || (i + 1 < values.rows() && is_near(i + 1));
}

template <class Real>
void leave_undefined(Matrix<Real>& changes, Index column, const char* what) {
    const Real gap = number_at(0, current().add_gap(what));
    for (Index i = 0; i < changes.rows(); ++i) changes(i, column) = gap;
}

/// The changes of the values and the vectors of a symmetric matrix.
template <class Real>
std::vector<Matrix<Real>> eigen_changes(const Matrix<Real>& d_a, const Matrix<Real>& values,
                                        const Matrix<Real>& vectors, double resolution) {
    const Index size = values.rows();
    const Matrix<Real> core = product(transposed(vectors), product(d_a, vectors));
    const auto turn = [&](Index j, Index i) -> Real {
        if (i == j || is_repeated(values, i, resolution)) return 0;
        return core(j, i) / (values(i, 0) - values(j, 0));
    };
    Matrix<Real> d_vectors = product(vectors, matrix_from<Real>(size, size, turn));
    for (Index i = 0; i < size; ++i)
        if (is_repeated(values, i, resolution))
            leave_undefined(d_vectors, i, "an eigenproblem with a repeated eigenvalue");
    return {matrix_from<Real>(size, 1, [&](Index i, Index /*j*/) { return core(i, i); }), d_vectors};
}

/// The changes of the values, `u` and `v` of a matrix that is square or tall. `u` is thin or full.
template <class Real>
std::vector<Matrix<Real>> singular_changes(const Matrix<Real>& d_a, const Matrix<Real>& values, const Matrix<Real>& u,
                                           const Matrix<Real>& v, double resolution) {
    const Index size = values.rows();
    const Matrix<Real> thin = matrix_from<Real>(u.rows(), size, [&](Index i, Index j) { return u(i, j); });
    const Matrix<Real> moved = product(d_a, v);
    const Matrix<Real> core = product(transposed(thin), moved);
    const auto turns = [&](double sign) {
        return matrix_from<Real>(size, size, [&](Index j, Index i) -> Real {
            if (i == j || is_repeated(values, i, resolution)) return 0;
            return (core(j, i) + core(i, j)) / (2 * (values(i, 0) - values(j, 0))) +
                   sign * (core(j, i) - core(i, j)) / (2 * (values(i, 0) + values(j, 0)));
        });
    };
    const Matrix<Real> within = product(thin, turns(1));
    Matrix<Real> d_u =
        matrix_from<Real>(u.rows(), u.cols(), [&](Index i, Index j) { return j < size ? within(i, j) : Real(0); });
    Matrix<Real> d_v = product(v, turns(-1));

    // The columns of a tall matrix's u also move out of its range.
    const Matrix<Real> outside = u.rows() > size ? plus(moved, product(thin, core), -1) : Matrix<Real>();
    for (Index j = 0; j < outside.cols(); ++j) {
        if (values(j, 0).value() <= resolution) {
            leave_undefined(d_u, j, "the singular vectors of a rank-deficient matrix");
            if (u.cols() > size) leave_undefined(d_u, size, "the singular vectors of a rank-deficient matrix");
            continue;
        }
        // A single surplus column is the normal of the range.
        Real tilt = 0;
        for (Index i = 0; i < u.rows(); ++i) {
            d_u(i, j) += outside(i, j) / values(j, 0);
            if (u.cols() > size) tilt += u(i, size) * moved(i, j) / values(j, 0);
        }
        for (Index i = 0; u.cols() > size && i < u.rows(); ++i) d_u(i, size) -= tilt * u(i, j);
    }
    for (Index j = size; u.rows() > size + 1 && j < u.cols(); ++j)
        leave_undefined(d_u, j, "one of several singular vectors beyond the thin ones");
    for (Index j = 0; j < size; ++j)
        for (Matrix<Real>* changes : {&d_u, &d_v})
            if (is_repeated(values, j, resolution))
                leave_undefined(*changes, j, "an SVD with a repeated singular value");
    return {matrix_from<Real>(size, 1, [&](Index i, Index /*j*/) { return core(i, i); }), d_u, d_v};
}

}  // namespace adjoin::graph
