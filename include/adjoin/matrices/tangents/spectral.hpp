// The forward rules of the symmetric eigenproblem and the singular value decomposition. See Note [Matrix rules].
//
// A Hessian is symmetric. So what the reverse of each adds to `d_a` is the tangent of what it adds to `d_dot_a`.
#pragma once

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "../../failure.hpp"
#include "../operands.hpp"
#include "../spectral.hpp"

namespace adjoin {
namespace detail {

/// Whether value j repeats the one before it. A second derivative divides a difference of adjoints by their gap, and so
/// needs a wider one.
template <class T>
bool repeats(const Dense<T>& values, Eigen::Index j, T least_gap, bool is_second_order) {
    if (j <= 0 || j >= values.rows()) return false;
    const T wider = is_second_order ? std::sqrt(std::numeric_limits<T>::epsilon()) * std::abs(values(j, 0)) : T(0);
    return std::abs(values(j, 0) - values(j - 1, 0)) <= std::max(least_gap, wider);
}

template <class T>
void undefine_repeated(Dense<T>& dot_vectors, const Dense<T>& values, bool is_second_order) {
    const T least_gap = resolution(values);
    for (Eigen::Index j = 1; j < values.rows(); ++j)
        if (repeats(values, j, least_gap, is_second_order)) dot_vectors.middleCols(j - 1, 2).fill(no_derivative<T>);
}

/// Divides entry (i, j) by values(j) + sign * values(i), and clears the diagonal.
template <class T>
Dense<T> over_gaps(Dense<T> matrix, const Dense<T>& values, int sign) {
    for (Eigen::Index j = 0; j < matrix.cols(); ++j)
        for (Eigen::Index i = 0; i < matrix.rows(); ++i)
            matrix(i, j) = i == j ? T(0) : over(matrix(i, j), values(j, 0) + static_cast<T>(sign) * values(i, 0));
    return matrix;
}

/// The tangent of `quotient`, which is what `over_gaps` gave.
template <class T>
Dense<T> advance_over_gaps(const Dense<T>& quotient, Dense<T> dot_matrix, const Dense<T>& values,
                           const Dense<T>& dot_values, int sign) {
    for (Eigen::Index j = 0; j < quotient.cols(); ++j)
        for (Eigen::Index i = 0; i < quotient.rows(); ++i)
            dot_matrix(i, j) -= quotient(i, j) * (dot_values(j, 0) + static_cast<T>(sign) * dot_values(i, 0));
    return over_gaps<T>(dot_matrix, values, sign);
}

/// Eigenvectors, and the tangent of the matrix in their basis.
template <class T>
struct Eigenbasis {
    Dense<T> vectors;
    Dense<T> tangent;
};

/// If it is one-sided, the vectors of a repeated value are those into which the tangent splits it.
/// See Note [One-sided tangents].
template <bool is_one_sided, class T>
Eigenbasis<T> eigenbasis(const Strided<const T>& dot_a, const Dense<T>& values, const Dense<T>& vectors) {
    const Dense<T> moved = completed<T>(dot_a, Eigen::Lower) * vectors;
    Eigenbasis<T> basis = {vectors, vectors.transpose() * moved};
    if constexpr (is_one_sided) {
        const T least_gap = resolution(values);
        for (Eigen::Index first = 0, count = 1; first < values.rows(); first += count) {
            for (count = 1; repeats(values, first + count, least_gap, true);) ++count;
            if (count == 1) continue;
            const Eigen::SelfAdjointEigenSolver<Dense<T>> split(
                Dense<T>(basis.tangent.block(first, first, count, count)));
            const auto turn = [&](Dense<T>& matrix) {
                const Dense<T> turned = Dense<T>(matrix.middleCols(first, count)) * split.eigenvectors();
                matrix.middleCols(first, count) = turned;
            };
            turn(basis.vectors);
            turn(basis.tangent);
            basis.tangent.transposeInPlace();
            turn(basis.tangent);
            basis.tangent.block(first, first, count, count) = split.eigenvalues().asDiagonal();
        }
    }
    return basis;
}

/// The adjoints of repeated values must agree, but for what their gap explains at the function's curvature.
template <class T>
void require_symmetry(const Dense<T>& values, const Dense<T>& d_values, const Dense<T>& dot_values,
                      const Dense<T>& seeds, const Dense<T>& vector_seeds) {
    const auto largest = [](const Dense<T>& column) { return column.cwiseAbs().maxCoeff(); };
    const T least_gap = resolution(values);
    for (Eigen::Index j = 1; j < values.rows(); ++j) {
        if (!repeats(values, j, least_gap, true)) continue;
        const T spread = std::abs(seeds(j, 0) - seeds(j - 1, 0));
        const T gap = values(j, 0) - values(j - 1, 0) + least_gap;
        const T size = std::abs(seeds(j, 0));
        const bool differ = spread > std::cbrt(std::numeric_limits<T>::epsilon()) * size &&
                            spread * largest(dot_values) > 16 * gap * largest(d_values);
        if (differ || is_seeded(vector_seeds, j - 1) || is_seeded(vector_seeds, j))
            fail<std::domain_error>("a repeated eigenvalue has no second derivative, and neither have its vectors");
    }
}

template <class T>
void reverse_advance_eigen(Strided<T> d_a, const Strided<const T>& dot_a, Strided<T> d_dot_a, const Dense<T>& values,
                           const Dense<T>& d_values, const Dense<T>& seeds, const Dense<T>& given_vectors,
                           const Dense<T>& vector_seeds) {
    if (is_zero(d_values) && is_zero(seeds) && is_zero(vector_seeds)) return;
    const Eigenbasis<T> basis = eigenbasis<true, T>(dot_a, values, given_vectors);
    const Dense<T>& vectors = basis.vectors;
    const Dense<T> dot_values = basis.tangent.diagonal();
    require_symmetry(values, d_values, dot_values, seeds, vector_seeds);
    const Dense<T> dot_vectors = vectors * over_gaps<T>(basis.tangent, values, -1);
    Dense<T> core = over_gaps<T>(turns(vectors, vector_seeds) / T(2), values, -1);
    Dense<T> dot_core = advance_over_gaps<T>(core, turns(dot_vectors, vector_seeds) / T(2), values, dot_values, -1);
    core.diagonal() = seeds;
    dot_core.diagonal() = d_values;
    if (d_dot_a.data()) add_symmetric_product<T>(d_dot_a, Eigen::Lower, vectors * core, vectors);
    if (!d_a.data()) return;
    Dense<T> left = dot_vectors * core;
    left *= T(2);
    left += Dense<T>(vectors * dot_core);
    add_symmetric_product<T>(d_a, Eigen::Lower, left, vectors);
}

/// The parts of an SVD of a matrix that is square or tall, or their tangents or adjoints. `u` is thin or full.
template <class T>
struct SingularParts {
    Dense<T> values, u, v;
};

template <class T>
SingularParts<T> advance_singular_values(const Dense<T>& dot_a, const SingularParts<T>& svd) {
    const Eigen::Index size = svd.values.rows();
    const Dense<T> thin = svd.u.leftCols(size);
    const Dense<T> moved = dot_a * svd.v;
    const Dense<T> core = thin.transpose() * moved;
    const Dense<T> mirror = core.transpose();
    const Dense<T> together = over_gaps<T>((core + mirror) / T(2), svd.values, -1);
    const Dense<T> apart = over_gaps<T>((core - mirror) / T(2), svd.values, 1);
    SingularParts<T> dot = {core.diagonal(), thin * Dense<T>(together + apart), svd.v * Dense<T>(together - apart)};
    if (dot_a.rows() > size) {
        Dense<T> outside = moved - Dense<T>(thin * core);
        const T least = resolution(svd.values);
        for (Eigen::Index j = 0; j < size; ++j)
            outside.col(j) /= svd.values(j, 0) <= least ? no_derivative<T> : svd.values(j, 0);
        dot.u += outside;
        dot.u.conservativeResize(Eigen::NoChange, svd.u.cols());
        dot.u.rightCols(svd.u.cols() - size).fill(no_derivative<T>);
        // A single surplus column is the normal of the range.
        if (svd.u.cols() == size + 1)
            dot.u.col(size) = -Dense<T>(thin * Dense<T>(outside.transpose() * Dense<T>(svd.u.col(size))));
    }
    undefine_repeated(dot.u, svd.values, false);
    undefine_repeated(dot.v, svd.values, false);
    return dot;
}

/// The tangent of `outside`, which is what `adjoint_outside_range` gave.
template <class T>
Dense<T> advance_outside_range(const Dense<T>& outside, const SingularParts<T>& svd, const SingularParts<T>& dot,
                               const Dense<T>& seeds) {
    const Eigen::Index size = svd.values.rows();
    Dense<T> result = Dense<T>::Zero(outside.rows(), size);
    const auto subtract_projection = [&](const Dense<T>& left, const Dense<T>& right) {
        const Dense<T> overlaps = Dense<T>(right.leftCols(size)).transpose() * seeds;
        result -= Dense<T>(Dense<T>(left.leftCols(size)) * Dense<T>(overlaps.leftCols(size)));
        if (left.cols() != size + 1) return;
        for (Eigen::Index j = 0; j < size; ++j) result.col(j) -= overlaps(j, size) * left.col(size);
    };
    subtract_projection(dot.u, svd.u);
    subtract_projection(svd.u, dot.u);
    for (Eigen::Index j = 0; j < size; ++j) {
        result.col(j) -= dot.values(j, 0) * outside.col(j);
        result.col(j) /= svd.values(j, 0);
    }
    return result;
}

/// It throws even for seeds of zero, which a function such as the sum of squares has at a value of zero.
template <class T>
void reverse_advance_singular_values(Strided<T> d_a, const Dense<T>& dot_a, Strided<T> d_dot_a,
                                     const SingularParts<T>& svd, const SingularParts<T>& seeds) {
    const Eigen::Index size = svd.values.rows();
    const bool is_tall = dot_a.rows() > size;
    const T least = resolution(svd.values);
    for (Eigen::Index j = 0; j < size; ++j)
        if (repeats(svd.values, j, least, true) || (is_tall && svd.values(j, 0) <= least))
            fail<std::domain_error>("an SVD has no second derivative: a singular value is repeated or zero");
    if (is_zero(seeds.values) && is_zero(seeds.u) && is_zero(seeds.v)) return;
    if (d_dot_a.data()) reverse_singular_values<T>(d_dot_a, svd.values, seeds.values, svd.u, seeds.u, svd.v, seeds.v);
    if (!d_a.data()) return;
    const SingularParts<T> dot = advance_singular_values(dot_a, svd);
    const Dense<T> thin = svd.u.leftCols(size);
    const Dense<T> dot_thin = dot.u.leftCols(size);
    const Dense<T> left = turns(thin, seeds.u);
    const Dense<T> right = turns(svd.v, seeds.v);
    const Dense<T> dot_left = turns(dot_thin, seeds.u);
    const Dense<T> dot_right = turns(dot.v, seeds.v);
    const Dense<T> together = over_gaps<T>((left + right) / T(2), svd.values, -1);
    const Dense<T> apart = over_gaps<T>((left - right) / T(2), svd.values, 1);
    Dense<T> core = together + apart;
    core.diagonal() = seeds.values;
    const Dense<T> dot_core =
        advance_over_gaps<T>(together, (dot_left + dot_right) / T(2), svd.values, dot.values, -1) +
        advance_over_gaps<T>(apart, (dot_left - dot_right) / T(2), svd.values, dot.values, 1);
    Dense<T> times_v = thin * core;
    Dense<T> dot_times_v = Dense<T>(dot_thin * core) + Dense<T>(thin * dot_core);
    if (is_tall && !is_zero(seeds.u)) {
        const Dense<T> outside = adjoint_outside_range(svd.values, svd.u, seeds.u);
        times_v += outside;
        dot_times_v += advance_outside_range(outside, svd, dot, seeds.u);
    }
    add_product<T>(d_a, both_triangles, dot_times_v, svd.v);
    add_product<T>(d_a, both_triangles, times_v, dot.v);
}

}  // namespace detail

/// The tangents of repeated values are right for a symmetric function of them. Those of their vectors are NaN.
template <bool is_one_sided, class A, class DotA, class Values, class DotValues, class Vectors, class DotVectors>
void symmetric_eigen_tangent(const A& a, const DotA& dot_a, const Values& values, DotValues&& dot_values,
                             const Vectors& vectors, DotVectors&& dot_vectors) {
    using T = detail::ScalarOf<A>;
    if (a.size() == 0) return;
    const detail::Dense<T> sorted = detail::to_read(values);
    const auto basis = detail::eigenbasis<is_one_sided, T>(detail::to_read(dot_a), sorted, detail::to_read(vectors));
    detail::assign<T>(detail::to_write(dot_values), basis.tangent.diagonal());
    if (!dot_vectors.data()) return;
    detail::Dense<T> turned = basis.vectors * detail::over_gaps<T>(basis.tangent, sorted, -1);
    if (dot_a.data()) detail::undefine_repeated(turned, sorted, is_one_sided);
    detail::to_write(dot_vectors) = turned;
}

/// Throws std::domain_error for repeated values, unless a symmetric function of them is all that is used.
template <class DA, class DotA, class DDotA, class Values, class DValues, class DDotValues, class Vectors,
          class DVectors, class DDotVectors>
void symmetric_eigen_tangent_reverse(DA&& d_a, const DotA& dot_a, DDotA&& d_dot_a, const Values& values,
                                     DValues&& d_values, DDotValues&& d_dot_values, const Vectors& vectors,
                                     DVectors&& /*d_vectors*/, DDotVectors&& d_dot_vectors) {
    using T = detail::ScalarOf<Values>;
    using detail::consume, detail::to_read, detail::to_write;
    const auto value_adjoints = consume<T>(to_write(d_values));
    const auto seeds = consume<T>(to_write(d_dot_values));
    const auto vector_seeds = consume<T>(to_write(d_dot_vectors));
    if (dot_a.data())
        detail::reverse_advance_eigen<T>(to_write(d_a), to_read(dot_a), to_write(d_dot_a), to_read(values),
                                         value_adjoints, seeds, to_read(vectors), vector_seeds);
}

/// The tangent of a vector that the matrix does not determine is NaN.
template <class A, class DotA, class Values, class DotValues, class U, class DotU, class V, class DotV>
void singular_values_tangent(const A& a, const DotA& dot_a, const Values& values, DotValues&& dot_values, const U& u,
                             DotU&& dot_u, const V& v, DotV&& dot_v) {
    using T = detail::ScalarOf<A>;
    using detail::to_read, detail::to_write;
    if (a.size() == 0 || !dot_a.data()) {
        for (auto tangent : {to_write(dot_values), to_write(dot_u), to_write(dot_v)})
            if (tangent.data()) tangent.setZero();
        return;
    }
    const bool is_wide = a.rows() < a.cols();
    const auto dot = detail::advance_singular_values<T>(
        is_wide ? detail::transposed(to_read(dot_a)) : to_read(dot_a),
        {to_read(values), is_wide ? to_read(v) : to_read(u), is_wide ? to_read(u) : to_read(v)});
    detail::assign<T>(to_write(dot_values), dot.values);
    detail::assign<T>(to_write(dot_u), is_wide ? dot.v : dot.u);
    detail::assign<T>(to_write(dot_v), is_wide ? dot.u : dot.v);
}

/// Throws std::domain_error if a value is repeated, or is zero and the matrix is not square.
template <class DA, class DotA, class DDotA, class Values, class DValues, class DDotValues, class U, class DU,
          class DDotU, class V, class DV, class DDotV>
void singular_values_tangent_reverse(DA&& d_a, const DotA& dot_a, DDotA&& d_dot_a, const Values& values,
                                     DValues&& /*d_values*/, DDotValues&& d_dot_values, const U& u, DU&& /*d_u*/,
                                     DDotU&& d_dot_u, const V& v, DV&& /*d_v*/, DDotV&& d_dot_v) {
    using T = detail::ScalarOf<Values>;
    using detail::consume, detail::to_read, detail::to_write, detail::transposed;
    const auto seeds = consume<T>(to_write(d_dot_values));
    const auto u_seeds = consume<T>(to_write(d_dot_u));
    const auto v_seeds = consume<T>(to_write(d_dot_v));
    if (!dot_a.data() || dot_a.size() == 0) return;
    if (dot_a.rows() >= dot_a.cols())
        detail::reverse_advance_singular_values<T>(to_write(d_a), to_read(dot_a), to_write(d_dot_a),
                                                   {to_read(values), to_read(u), to_read(v)},
                                                   {seeds, u_seeds, v_seeds});
    else
        detail::reverse_advance_singular_values<T>(
            transposed(to_write(d_a)), transposed(to_read(dot_a)), transposed(to_write(d_dot_a)),
            {to_read(values), to_read(v), to_read(u)}, {seeds, v_seeds, u_seeds});
}

}  // namespace adjoin
