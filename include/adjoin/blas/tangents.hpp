// The forward rules of products, norms and triangular solves, by the program's own CBLAS. See Note [Matrix rules].
#pragma once

#include "../blas.hpp"
#include "../math.hpp"
#include "views.hpp"

namespace adjoin::blas {
namespace detail {

/// sum += sign * part(t) * x, if both exist.
template <class T>
void add_triangle_times(View<T> sum, T sign, Input<T> t, Part part, Input<T> x) {
    if (!sum.first || !t.first) return;
    if (x.cols != 1) return accumulate(sum, sign, Scratch<T>(t, part).view(), x);
    for_entries(t, [&](Index i, Index j) {
        if (part.has(i, j)) sum(i, 0) += sign * scale(t(i, j), x(j, 0));
    });
}

template <class T>
T length(Input<T> x) {
    T result = 0;
    if (x.first) norm(x, column(&result, 1));
    return result;
}

/// The slope along `dot_x` of a norm that is not zero.
template <class T>
T slope_of_norm(Input<T> x, Input<T> dot_x, T result) {
    T sum = 0;
    for (Index i = 0; dot_x.first && i < x.rows; ++i) sum += scale(dot_x(i, 0), x(i, 0) / result);
    return sum;
}

}  // namespace detail

/// `tangent += left * right`, unless a factor is a tangent that does not exist.
template <class T>
void add_tangent(View<T> tangent, Input<T> left, Input<T> right) {
    detail::accumulate(tangent, T(1), left, right);
}

template <class T>
void subtract_tangent(View<T> tangent, Input<T> left, Input<T> right) {
    detail::accumulate(tangent, T(-1), left, right);
}

/// See Note [One-sided tangents].
template <bool is_one_sided, class T>
void norm_tangent(Input<T> x, Input<T> dot_x, Input<T> result, View<T> dot_result) {
    if (*result.first != 0)
        *dot_result.first = detail::slope_of_norm<T>(x, dot_x, *result.first);
    else
        *dot_result.first = is_one_sided ? detail::length<T>(dot_x) : T(0);
}

template <class T>
void norm_tangent_reverse(Input<T> x, View<T> d_x, Input<T> dot_x, View<T> d_dot_x, Input<T> result, View<T> d_result,
                          View<T> d_dot_result) {
    const T seed = d_dot_result.first ? *d_dot_result.first : T(0);
    const T size = *result.first;
    norm_reverse(x, d_dot_x, result, d_dot_result);
    if (size == 0) {
        const T dot_size = detail::length<T>(dot_x);
        return norm_reverse(dot_x, d_x, column(&dot_size, 1), d_result);
    }
    if (seed == 0 || !d_x.first || !dot_x.first) return;
    const T slope = detail::slope_of_norm<T>(x, dot_x, size);
    for (Index i = 0; i < x.rows; ++i) d_x(i, 0) += seed * ((dot_x(i, 0) - slope * (x(i, 0) / size)) / size);
}

/// `x` is the solution. dot_x = inverse(t) * (dot_x - dot_t * x).
template <class T>
void solve_triangular_tangent(Input<T> t, Input<T> dot_t, bool is_lower, bool is_unit, Input<T> x, View<T> dot_x) {
    detail::add_triangle_times(dot_x, T(-1), dot_t, detail::triangle(is_lower, is_unit), x);
    solve_triangular(t, is_lower, is_unit, dot_x);
}

template <class T>
void solve_triangular_tangent_reverse(Input<T> t, View<T> d_t, Input<T> dot_t, View<T> d_dot_t, bool is_lower,
                                      bool is_unit, Input<T> x, View<T> d_x, Input<T> dot_x, View<T> d_dot_x) {
    if (detail::is_zero(d_dot_x)) return;
    solve_triangular_reverse(t, d_t, is_lower, is_unit, dot_x, d_dot_x);
    if (d_dot_t.first) detail::subtract_in_part(d_dot_t, detail::triangle(is_lower, is_unit), d_dot_x, x.transpose());
    detail::add_triangle_times(d_x, T(-1), dot_t.transpose(), detail::triangle(!is_lower, is_unit), d_dot_x);
}

}  // namespace adjoin::blas
