// The forward rules of triangular solves and of the Cholesky factorisation. See Note [Matrix rules].
#pragma once

#include <Eigen/Core>

#include "../../math.hpp"
#include "../cholesky.hpp"
#include "../operands.hpp"
#include "../products.hpp"
#include "../triangular.hpp"
#include "../views.hpp"

namespace adjoin {
namespace detail {

/// sum -= part(t) * x, if both exist.
template <class T>
void subtract_triangle_times(Strided<T> sum, const Strided<const T>& t, int part, const Strided<const T>& x) {
    if (!sum.data() || !t.data()) return;
    if (x.cols() != 1) {
        const Dense<T> left = part_of<T>(t, part);
        const Dense<T> right = x;
        return accumulate<false>(sum, left * right);
    }
    for (Eigen::Index j = 0; j < t.cols(); ++j) {
        const Span span = rows_in(part, j, t.rows());
        const T weight = x(j, 0);
        for (Eigen::Index i = span.first; i < span.first + span.size; ++i) sum(i, 0) -= adjoin::scale(t(i, j), weight);
    }
}

template <class StridedView>
// NOLINTNEXTLINE(performance-unnecessary-value-param): a const map gives only const data.
StridedView block_of(StridedView view, Eigen::Index top, Eigen::Index left, Eigen::Index rows, Eigen::Index cols) {
    return strided(view.data() + top * view.rowStride() + left * view.colStride(), rows, cols, view.rowStride(),
                   view.colStride());
}

}  // namespace detail

/// `x` is the solution. dot_x = inverse(t) * (dot_x - dot_t * x).
template <int mode, class Matrix, class MatrixTangent, class Solution, class SolutionTangent>
void solve_triangular_tangent(const Matrix& t, const MatrixTangent& dot_t, const Solution& x, SolutionTangent&& dot_x) {
    detail::subtract_triangle_times<detail::ScalarOf<Matrix>>(detail::to_write(dot_x), detail::to_read(dot_t), mode,
                                                              detail::to_read(x));
    solve_triangular<mode>(t, dot_x);
}

template <int mode, class A, class DA, class DotA, class DDotA, class X, class DX, class DotX, class DDotX>
void solve_triangular_tangent_reverse(const A& t, DA&& d_t, const DotA& dot_t, DDotA&& d_dot_t, const X& x, DX&& d_x,
                                      const DotX& dot_x, DDotX&& d_dot_x) {
    using T = detail::ScalarOf<A>;
    const auto adjoint = detail::to_read(d_dot_x);
    if (detail::is_zero(adjoint)) return;
    solve_triangular_reverse<mode>(t, d_t, dot_x, d_dot_x);
    if (d_dot_t.data()) detail::add_product<T>(detail::to_write(d_dot_t), mode, -adjoint, detail::to_read(x));
    detail::subtract_triangle_times<T>(detail::to_write(d_x), detail::transposed(detail::to_read(dot_t)),
                                       detail::mirrored(mode), adjoint);
}

namespace detail {

/// Each step of the factorisation has its tangent. See Note [Reversing Cholesky] for the steps.
template <class T>
void advance_cholesky(const Strided<const T>& l, Strided<T> dot) {
    constexpr Eigen::Index narrow = 16;
    const Eigen::Index size = l.rows();
    if (size <= narrow) {
        for (Eigen::Index k = 0; k < size; ++k) {
            dot(k, k) /= 2 * l(k, k);
            for (Eigen::Index i = k + 1; i < size; ++i) dot(i, k) = (dot(i, k) - l(i, k) * dot(k, k)) / l(k, k);
            for (Eigen::Index j = k + 1; j < size; ++j)
                for (Eigen::Index i = j; i < size; ++i) dot(i, j) -= dot(i, k) * l(j, k) + l(i, k) * dot(j, k);
        }
        return;
    }
    const Eigen::Index half = size / 2;
    const Eigen::Index rest = size - half;
    const Strided<const T> l11 = block_of(l, 0, 0, half, half);
    const Strided<const T> l21 = block_of(l, half, 0, rest, half);
    const Strided<T> dot11 = block_of(dot, 0, 0, half, half);
    const Strided<T> dot21 = block_of(dot, half, 0, rest, half);
    const Strided<T> dot22 = block_of(dot, half, half, rest, rest);
    advance_cholesky<T>(l11, dot11);
    solve_triangular_tangent<Eigen::Lower>(l11, dot11, transposed(l21), transposed(dot21));
    const Dense<T> left = to_read(dot21);
    const Dense<T> right = -l21;
    add_product<T>(dot22, Eigen::Lower, left, right);
    add_product<T>(dot22, Eigen::Lower, right, left);
    advance_cholesky<T>(block_of(l, half, half, rest, rest), dot22);
}

}  // namespace detail

/// Replaces the tangent of the lower triangle which was factored by that of the factor.
template <class Matrix, class Tangent>
void cholesky_tangent(const Matrix& l, Tangent&& dot_l) {
    detail::advance_cholesky<detail::ScalarOf<Matrix>>(detail::to_read(l), detail::to_write(dot_l));
}

/// dot_l l' + l dot_l' = dot_a, so a change of l acts as one of dot_a does.
template <class L, class DL, class DotL, class DDotL>
void cholesky_tangent_reverse(const L& l, DL&& d_l, const DotL& dot_l, DDotL&& d_dot_l) {
    using T = detail::ScalarOf<L>;
    if (detail::is_zero(detail::to_read(d_dot_l), Eigen::Lower)) return;
    cholesky_reverse(l, d_dot_l);
    if (!d_l.data()) return;
    detail::Dense<T> s = detail::completed<T>(detail::to_read(d_dot_l), Eigen::Lower);
    s.diagonal() *= T(2);
    detail::add_product<T>(detail::to_write(d_l), Eigen::Lower, -s,
                           detail::part_of<T>(detail::transposed(detail::to_read(dot_l)), Eigen::Upper));
}

template <class Matrix, class Tangent>
void abandon_tangent(const Matrix& /*l*/, Tangent&& dot_l) {
    auto tangent = detail::to_write(dot_l);
    for (Eigen::Index j = 0; j < tangent.cols(); ++j)
        for (Eigen::Index i = j; i < tangent.rows(); ++i)
            tangent(i, j) = detail::no_derivative<detail::ScalarOf<Matrix>>;
}

}  // namespace adjoin
