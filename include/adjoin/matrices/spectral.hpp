// The symmetric eigenproblem and the singular value decomposition. The caller includes the solver's own header.
// See Note [Matrix rules].
//
// Note [Repeated values]
// The vectors of a repeated value have no derivative. A function such as the square root of a matrix has one all the
// same, but it is the limit of 0 / 0, which the adjoints of values and vectors do not determine. So the rules throw.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "../failure.hpp"
#include "operands.hpp"
#include "svd_options.hpp"
#include "views.hpp"

namespace adjoin {
namespace detail {

/// Values that differ by no more than this are taken to be equal.
template <class T>
T resolution(const Dense<T>& values) {
    return 256 * std::numeric_limits<T>::epsilon() * values.cwiseAbs().maxCoeff();
}

template <class T>
bool is_seeded(const Dense<T>& adjoints, Eigen::Index col) {
    return (adjoints.col(col).array() != T(0)).any();
}

/// The adjoints of the angles by which pairs of vectors turn toward each other.
template <class T>
Dense<T> turns(const Dense<T>& vectors, const Dense<T>& seeds) {
    const Eigen::Index size = vectors.cols();
    if (is_zero(seeds)) return Dense<T>::Zero(size, size);
    const Dense<T> overlaps = vectors.transpose() * Dense<T>(seeds.leftCols(size));
    return overlaps - overlaps.transpose();
}

/// The same for the vectors that have values, which are sorted.
template <class T>
Dense<T> turns(const Dense<T>& values, const Dense<T>& vectors, const Dense<T>& seeds, const char* if_repeated) {
    const T least_gap = resolution(values);
    for (Eigen::Index j = 1; j < values.rows(); ++j)
        if (std::abs(values(j, 0) - values(j - 1, 0)) <= least_gap && (is_seeded(seeds, j - 1) || is_seeded(seeds, j)))
            fail<std::domain_error>(if_repeated);
    return turns<T>(vectors.leftCols(values.rows()), seeds);
}

template <class T>
T over(T adjoint, T gap) {
    return adjoint == 0 ? T(0) : adjoint / gap;
}

template <class T>
void reverse_symmetric_eigen(const Strided<T>& d_a, const Dense<T>& values, const Dense<T>& d_values,
                             const Dense<T>& vectors, const Dense<T>& d_vectors) {
    Dense<T> core = turns(values, vectors, d_vectors, "an eigenvector has no derivative: its eigenvalue is repeated");
    for (Eigen::Index j = 0; j < core.cols(); ++j)
        for (Eigen::Index i = 0; i < core.rows(); ++i)
            core(i, j) = i == j ? d_values(j, 0) : over(core(i, j), 2 * (values(j, 0) - values(i, 0)));
    add_symmetric_product<T>(d_a, Eigen::Lower, vectors * core, vectors);
}

/// What the columns of u add to d_a * v by moving out of the range of a tall matrix, or into it.
template <class T>
Dense<T> adjoint_outside_range(const Dense<T>& values, const Dense<T>& u, const Dense<T>& d_u) {
    const Eigen::Index size = values.rows();
    bool is_surplus_seeded = false;
    for (Eigen::Index j = size; j < d_u.cols(); ++j) is_surplus_seeded = is_surplus_seeded || is_seeded(d_u, j);
    // A single surplus column is the normal of the range.
    if (is_surplus_seeded && u.rows() > size + 1)
        fail<std::domain_error>("a singular vector has no derivative: it is one of several beyond the thin ones");
    const Dense<T> overlaps = u.leftCols(size).transpose() * d_u;
    Dense<T> outside = d_u.leftCols(size) - u.leftCols(size) * overlaps.leftCols(size);
    if (is_surplus_seeded) outside -= u.col(size) * overlaps.col(size).transpose();
    const T least = resolution(values);
    for (Eigen::Index j = 0; j < size; ++j) {
        if (!is_surplus_seeded && !is_seeded(d_u, j)) continue;
        if (values(j, 0) <= least)
            fail<std::domain_error>("a singular vector has no derivative: the matrix is rank-deficient");
        outside.col(j) /= values(j, 0);
    }
    return outside;
}

/// For a matrix that is square or tall.
template <class T>
void reverse_singular_values(const Strided<T>& d_a, const Dense<T>& values, const Dense<T>& d_values, const Dense<T>& u,
                             const Dense<T>& d_u, const Dense<T>& v, const Dense<T>& d_v) {
    const Eigen::Index size = values.rows();
    const char* const if_repeated = "a singular vector has no derivative: its singular value is repeated";
    const Dense<T> left = turns(values, u, d_u, if_repeated);
    const Dense<T> right = turns(values, v, d_v, if_repeated);
    Dense<T> core(size, size);
    for (Eigen::Index j = 0; j < size; ++j) {
        for (Eigen::Index i = 0; i < size; ++i)
            core(i, j) = over(left(i, j) + right(i, j), 2 * (values(j, 0) - values(i, 0))) +
                         over(left(i, j) - right(i, j), 2 * (values(j, 0) + values(i, 0)));
        core(j, j) = d_values(j, 0);
    }
    Dense<T> times_v = u.leftCols(size) * core;
    if (u.rows() > size && !is_zero(d_u)) times_v += adjoint_outside_range(values, u, d_u);
    add_product<T>(d_a, both_triangles, times_v, v);
}

}  // namespace detail

/// Reads the lower triangle of `a`, and returns Eigen's ComputationInfo. `direct` chooses computeDirect.
template <class Solver, bool direct, class Matrix, class Values, class Vectors>
long symmetric_eigen(const Matrix& a, Values&& values, Vectors&& vectors) {
    if (a.size() == 0) return Eigen::Success;
    typename Solver::MatrixType lower = Solver::MatrixType::Zero(a.rows(), a.cols());
    detail::copy_part(lower, a, Eigen::Lower);
    Solver solver;
    if constexpr (direct)
        solver.computeDirect(lower);
    else
        solver.compute(lower);
    detail::to_write(values) = solver.eigenvalues();
    detail::to_write(vectors) = solver.eigenvectors();
    return solver.info();
}

/// Adds to the lower triangle of `d_a`. Throws std::domain_error: see Note [Repeated values].
template <class MatrixAdjoint, class Values, class ValuesAdjoint, class Vectors, class VectorsAdjoint>
void symmetric_eigen_reverse(MatrixAdjoint&& d_a, const Values& values, ValuesAdjoint&& d_values,
                             const Vectors& vectors, VectorsAdjoint&& d_vectors) {
    using T = detail::ScalarOf<Values>;
    const auto value_seeds = detail::consume<T>(detail::to_write(d_values));
    const auto vector_seeds = detail::consume<T>(detail::to_write(d_vectors));
    if (!d_a.data() || (detail::is_zero(value_seeds) && detail::is_zero(vector_seeds))) return;
    detail::reverse_symmetric_eigen<T>(detail::to_write(d_a), detail::to_read(values), value_seeds,
                                       detail::to_read(vectors), vector_seeds);
}

/// Returns Eigen's ComputationInfo. `u` and `v` are thin or full, as their shapes say.
template <class Solver, class Matrix, class Values, class Left, class Right>
long singular_values(const Matrix& a, Values&& values, Left&& u, Right&& v) {
    const Eigen::Index size = std::min(a.rows(), a.cols());
    if (size == 0) {
        detail::to_write(u).setIdentity();
        detail::to_write(v).setIdentity();
        return Eigen::Success;
    }
    const Solver solver(detail::to_read(a), detail::svd_options<Solver>(u.cols() > size, v.cols() > size));
    if (solver.info() == Eigen::InvalidInput) {
        // Eigen has written nothing.
        for (auto out : {detail::to_write(values), detail::to_write(u), detail::to_write(v)})
            out.setConstant(std::numeric_limits<detail::ScalarOf<Matrix>>::quiet_NaN());
    } else {
        detail::to_write(values) = solver.singularValues();
        detail::to_write(u) = detail::to_read(solver.matrixU()).leftCols(u.cols());
        detail::to_write(v) = detail::to_read(solver.matrixV()).leftCols(v.cols());
    }
    return solver.info();
}

/// Throws std::domain_error if a vector that the matrix does not determine has an adjoint.
template <class MatrixAdjoint, class Values, class ValuesAdjoint, class Left, class LeftAdjoint, class Right,
          class RightAdjoint>
void singular_values_reverse(MatrixAdjoint&& d_a, const Values& values, ValuesAdjoint&& d_values, const Left& u,
                             LeftAdjoint&& d_u, const Right& v, RightAdjoint&& d_v) {
    using T = detail::ScalarOf<Values>;
    const auto seeds = detail::consume<T>(detail::to_write(d_values));
    const auto u_seeds = detail::consume<T>(detail::to_write(d_u));
    const auto v_seeds = detail::consume<T>(detail::to_write(d_v));
    if (!d_a.data() || d_a.size() == 0) return;
    if (detail::is_zero(seeds) && detail::is_zero(u_seeds) && detail::is_zero(v_seeds)) return;
    auto sum = detail::to_write(d_a);
    if (sum.rows() >= sum.cols())
        detail::reverse_singular_values<T>(sum, detail::to_read(values), seeds, detail::to_read(u), u_seeds,
                                           detail::to_read(v), v_seeds);
    else
        detail::reverse_singular_values<T>(detail::transposed(sum), detail::to_read(values), seeds, detail::to_read(v),
                                           v_seeds, detail::to_read(u), u_seeds);
}

}  // namespace adjoin
