// The forward rules of LAPACKE's factorisations. See Note [Matrix rules].
//
// Each splits the matrix in four, and takes the tangents of the steps that would factor it so. The factors' tangents
// solve an equation such as dot_l u + l dot_u = dot_a, so in reverse a change of a factor acts as one of dot_a does.
#pragma once

#include <algorithm>
#include <limits>
#include <utility>

#include "../lapacke.hpp"
#include "tangents.hpp"
#include "views.hpp"

namespace adjoin::blas {
namespace detail {

/// Up to this size, plain loops are quicker than the library.
inline constexpr Index largest_unblocked = 16;

template <class T>
void undefine(View<T> tangent, Part part) {
    for_entries(tangent, [&](Index i, Index j) {
        if (part.has(i, j)) tangent(i, j) = std::numeric_limits<T>::quiet_NaN();
    });
}

template <class T>
void apply_pivots(View<T> x, Input<T> pivots) {
    for (Index j = 0; j < x.cols; ++j)
        for (Index i = 0; i < pivots.rows; ++i) std::swap(x(i, j), x(static_cast<Index>(pivots(i, 0)) - 1, j));
}

/// For rows that are in the order of the factors.
template <class T>
void advance_lu(Input<T> lu, View<T> dot) {
    const Index size = std::min(lu.rows, lu.cols);
    if (size <= largest_unblocked) {
        for (Index k = 0; k < size; ++k) {
            for (Index i = k + 1; i < lu.rows; ++i) dot(i, k) = (dot(i, k) - lu(i, k) * dot(k, k)) / lu(k, k);
            for (Index j = k + 1; j < lu.cols; ++j)
                for (Index i = k + 1; i < lu.rows; ++i) dot(i, j) -= dot(i, k) * lu(k, j) + lu(i, k) * dot(k, j);
        }
        return;
    }
    const Index half = size / 2;
    const Index below = lu.rows - half;
    const Index beside = lu.cols - half;
    const Input<T> lu11 = lu.block(0, 0, half, half);
    const Input<T> u12 = lu.block(0, half, half, beside);
    const Input<T> l21 = lu.block(half, 0, below, half);
    const View<T> dot11 = dot.block(0, 0, half, half);
    const View<T> dot12 = dot.block(0, half, half, beside);
    const View<T> dot21 = dot.block(half, 0, below, half);
    const View<T> dot22 = dot.block(half, half, below, beside);
    advance_lu(lu11, dot11);
    solve_triangular_tangent(lu11, dot11, true, true, u12, dot12);
    solve_triangular_tangent(lu11.transpose(), dot11.transpose(), true, false, l21.transpose(), dot21.transpose());
    subtract_product(dot22, dot21, u12);
    subtract_product(dot22, l21, dot12);
    advance_lu(lu.block(half, half, below, beside), dot22);
}

}  // namespace detail

template <class T>
void cholesky_tangent(Input<T> l, View<T> dot_l) {
    if (l.rows <= detail::largest_unblocked) {
        for (Index k = 0; k < l.rows; ++k) {
            dot_l(k, k) /= 2 * l(k, k);
            for (Index i = k + 1; i < l.rows; ++i) dot_l(i, k) = (dot_l(i, k) - l(i, k) * dot_l(k, k)) / l(k, k);
            for (Index j = k + 1; j < l.rows; ++j)
                for (Index i = j; i < l.rows; ++i) dot_l(i, j) -= dot_l(i, k) * l(j, k) + l(i, k) * dot_l(j, k);
        }
        return;
    }
    const Index half = l.rows / 2;
    const Index rest = l.rows - half;
    const Input<T> l11 = l.block(0, 0, half, half);
    const Input<T> l21 = l.block(half, 0, rest, half);
    const View<T> dot11 = dot_l.block(0, 0, half, half);
    const View<T> dot21 = dot_l.block(half, 0, rest, half);
    const View<T> dot22 = dot_l.block(half, half, rest, rest);
    cholesky_tangent(l11, dot11);
    solve_triangular_tangent(l11, dot11, true, false, l21.transpose(), dot21.transpose());
    detail::subtract_in_part(dot22, detail::triangle(true), dot21, l21.transpose());
    detail::subtract_in_part(dot22, detail::triangle(true), l21, dot21.transpose());
    cholesky_tangent(l.block(half, half, rest, rest), dot22);
}

template <class T>
void cholesky_tangent_reverse(Input<T> l, View<T> d_l, Input<T> dot_l, View<T> d_dot_l) {
    using detail::Scratch, detail::triangle;
    if (detail::is_zero(d_dot_l, triangle(true))) return;
    cholesky_reverse(l, d_dot_l);
    if (!d_l.first) return;
    const Scratch<T> s(d_dot_l, triangle(true));
    detail::copy_part(s.view(), d_dot_l.transpose(), triangle(false, true));
    for (Index k = 0; k < l.rows; ++k) s.view()(k, k) *= 2;
    detail::subtract_in_part(d_l, triangle(true), s.view(), Scratch<T>(dot_l, triangle(true)).view());
}

template <class T>
void abandon_tangent(Input<T> /*l*/, View<T> dot_l) {
    detail::undefine(dot_l, detail::triangle(true));
}

template <class T>
void factor_lu_tangent(Input<T> lu, View<T> dot_lu, Input<T> pivots, View<T> dot_pivots) {
    clear(dot_pivots);
    if (detail::is_zero(pivots)) return;
    if (detail::has_zero_pivot(lu)) return detail::undefine(dot_lu, {});
    detail::apply_pivots(dot_lu, pivots);
    detail::advance_lu(lu, dot_lu);
}

template <class T>
void factor_lu_tangent_reverse(Input<T> lu, View<T> d_lu, Input<T> dot_lu, View<T> d_dot_lu, Input<T> pivots,
                               View<T> /*d_pivots*/, View<T> d_dot_pivots) {
    using detail::Scratch, detail::triangle;
    factor_lu_reverse(lu, d_dot_lu, pivots, d_dot_pivots);
    if (!d_lu.first || detail::is_zero(d_dot_lu) || detail::is_zero(pivots)) return;
    const Scratch<T> ordered(d_dot_lu);
    detail::apply_pivots(ordered.view(), pivots);
    const Index size = pivots.rows;
    const Scratch<T> dot_l(dot_lu.block(0, 0, lu.rows, size), triangle(true, true));
    const Scratch<T> dot_u(dot_lu.block(0, 0, size, lu.cols), triangle(false));
    detail::subtract_in_part(d_lu.block(0, 0, lu.rows, size), triangle(true, true), ordered.view(),
                             dot_u.view().transpose());
    detail::subtract_in_part(d_lu.block(0, 0, size, lu.cols), triangle(false), dot_l.view().transpose(),
                             ordered.view());
}

/// The solve is l y = p b, and then u x = y.
template <class T>
void solve_lu_tangent(Input<T> lu, View<T> dot_lu, Input<T> pivots, View<T> dot_pivots, Input<T> x, View<T> dot_x) {
    factor_lu_tangent(lu, dot_lu, pivots, dot_pivots);
    if (x.size() == 0 || detail::has_zero_pivot(lu)) return;
    const detail::Scratch<T> y(x.rows, x.cols);
    detail::add_triangle_times(y.view(), T(1), lu, detail::triangle(false), x);
    detail::apply_pivots(dot_x, pivots);
    solve_triangular_tangent(lu, dot_lu, true, true, y.view(), dot_x);
    solve_triangular_tangent(lu, dot_lu, false, false, x, dot_x);
}

template <class T>
void solve_lu_tangent_reverse(Input<T> lu, View<T> d_lu, Input<T> dot_lu, View<T> d_dot_lu, Input<T> pivots,
                              View<T> d_pivots, View<T> d_dot_pivots, Input<T> x, View<T> d_x, Input<T> dot_x,
                              View<T> d_dot_x) {
    if (!detail::is_zero(d_dot_x) && !detail::has_zero_pivot(lu)) {
        const detail::Part upper = detail::triangle(false);
        const detail::Scratch<T> y(x.rows, x.cols);
        const detail::Scratch<T> dot_y(x.rows, x.cols);
        const detail::Scratch<T> d_y(x.rows, x.cols);
        detail::add_triangle_times(y.view(), T(1), lu, upper, x);
        detail::add_triangle_times(dot_y.view(), T(1), lu, upper, dot_x);
        detail::add_triangle_times(dot_y.view(), T(1), dot_lu, upper, x);
        solve_triangular_tangent_reverse(lu, d_lu, dot_lu, d_dot_lu, false, false, x, d_x, dot_x, d_dot_x);
        solve_triangular_tangent_reverse(lu, d_lu, dot_lu, d_dot_lu, true, true, y.view(), d_y.view(), dot_y.view(),
                                         d_dot_x);
        detail::undo_pivots(d_dot_x, pivots);
        detail::add_triangle_times(d_x, T(1), lu.transpose(), detail::triangle(true), d_y.view());
        detail::for_entries(x, [&](Index i, Index j) { d_y.view()(i, j) = -d_y.view()(i, j); });
        if (d_lu.first) detail::subtract_in_part(d_lu, upper, d_y.view(), x.transpose());
    }
    factor_lu_tangent_reverse(lu, d_lu, dot_lu, d_dot_lu, pivots, d_pivots, d_dot_pivots);
}

}  // namespace adjoin::blas
