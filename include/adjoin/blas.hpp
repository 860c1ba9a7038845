// The rules for products, norms and triangular solves, by the program's own CBLAS. See Note [Matrix rules].
#pragma once

#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <type_traits>

#include "arena.hpp"
#include "blas/views.hpp"
#include "math.hpp"

namespace adjoin::blas {
namespace detail {

template <class Result, class First, class... Rest>
First first_parameter_of(Result (*)(First, Rest...));
/// Each library has its own name for this.
using Int = decltype(first_parameter_of(&cblas_ddot));

inline Int narrow(Index number) { return static_cast<Int>(number); }

template <class T, class Single, class Double>
auto in_precision(Single* for_float, Double* for_double) {
    if constexpr (std::is_same_v<T, float>) {
        static_cast<void>(for_double);
        return for_float;
    } else {
        static_cast<void>(for_float);
        return for_double;
    }
}

/// The leading dimension of a usable view, or else of its transpose.
template <class T>
Int leading(View<T> view) {
    if (!is_by_columns(view)) view = view.transpose();
    return narrow(std::max<Index>(view.cols > 1 ? view.col_step : view.rows, 1));
}

template <class T>
auto transposition(View<T> view) {
    return is_by_columns(view) ? CblasNoTrans : CblasTrans;
}

/// c = alpha a b + beta c, where beta is 0 or 1.
template <class T>
void product(View<T> c, T alpha, Input<T> a, Input<T> b, T beta) {
    if (c.size() == 0) return;
    if (a.cols == 0) return beta == 0 ? clear(c) : void();
    if (!is_usable(a)) return product(c, alpha, Scratch<T>(a).view(), b, beta);
    if (!is_usable(b)) return product(c, alpha, a, Scratch<T>(b).view(), beta);
    if (!is_usable(c)) {
        const Scratch<T> sum(c, {beta != 0, beta != 0, beta != 0});
        product(sum.view(), alpha, a, b, beta);
        return copy(c, sum.view());
    }
    const auto step_of = [](auto vector) { return narrow(vector.rows > 1 ? vector.row_step : 1); };
    if (c.cols == 1) {
        // Some libraries multiply what y holds by a beta of zero.
        if (beta == 0) clear(c);
        const Input<T> stored = is_by_columns(a) ? a : a.transpose();
        in_precision<T>(cblas_sgemv, cblas_dgemv)(CblasColMajor, transposition(a), narrow(stored.rows),
                                                  narrow(stored.cols), alpha, a.first, leading(a), b.first, step_of(b),
                                                  1, c.first, step_of(c));
    } else if (c.rows == 1 || !is_by_columns(c)) {
        product(c.transpose(), alpha, b.transpose(), a.transpose(), beta);
    } else if (a.cols == 1 && beta == 1) {
        in_precision<T>(cblas_sger, cblas_dger)(CblasColMajor, narrow(c.rows), narrow(c.cols), alpha, a.first,
                                                step_of(a), b.first, step_of(b.transpose()), c.first, leading(c));
    } else {
        in_precision<T>(cblas_sgemm, cblas_dgemm)(CblasColMajor, transposition(a), transposition(b), narrow(c.rows),
                                                  narrow(c.cols), narrow(a.cols), alpha, a.first, leading(a), b.first,
                                                  leading(b), beta, c.first, leading(c));
    }
}

/// Subtracts a b from one part of c.
template <class T>
void subtract_in_part(View<T> c, Part part, Input<T> a, Input<T> b) {
    constexpr Index panel_width = 64;
    const Scratch<T> panel(c.rows, std::min(panel_width, c.cols));
    for (Index start = 0; start < c.cols; start += panel_width) {
        const Index width = std::min(panel_width, c.cols - start);
        const Index top = part.has_upper ? 0 : start;
        const Index height = (part.has_lower ? c.rows : std::min(c.rows, start + width)) - top;
        const View<T> terms = panel.view().block(0, 0, height, width);
        const View<T> sums = c.block(top, start, height, width);
        product(terms, T(1), a.block(top, 0, height, a.cols), b.block(0, start, b.rows, width), T(0));
        for_entries(sums, [&](Index i, Index j) {
            if (part.has(top + i, start + j)) sums(i, j) -= terms(i, j);
        });
    }
}

template <class T>
bool is_finite(View<T> view) {
    bool result = true;
    for_entries(view, [&](Index i, Index j) { result &= std::isfinite(view(i, j)); });
    return result;
}

/// Zero beats infinity, as in `scale`. That matters only if a number is not finite, which is looked for in the factors
/// or in the result, whichever is smaller.
template <class T>
void accumulate(View<T> adjoint, T sign, Input<T> left, Input<T> right) {
    if (!adjoint.first || !left.first || !right.first) return;
    if (left.size() + right.size() < adjoint.size() && is_finite(left) && is_finite(right))
        return product(adjoint, sign, left, right, T(1));
    const Scratch<T> scratch(adjoint.rows, adjoint.cols);
    const View<T> change = scratch.view();
    product(change, sign, left, right, T(0));
    for_entries(adjoint, [&](Index i, Index j) {
        if (std::isfinite(change(i, j)))
            adjoint(i, j) += change(i, j);
        else
            for (Index k = 0; k < left.cols; ++k) adjoint(i, j) += sign * scale(left(i, k), right(k, j));
    });
}

}  // namespace detail

/// A copy by columns for the reverse sweep. A matrix that has not changed since its latest copy shares that.
template <class Scalar, class T = std::remove_const_t<Scalar>>
T* keep(Arena& arena, View<Scalar> matrix) {
    if (!matrix.first) return nullptr;
    const auto view_of = [&](void* first) { return by_columns(static_cast<T*>(first), matrix.rows, matrix.cols); };
    void* unshared = nullptr;
    void*& latest = matrix.size() < Arena::smallest_shared_copy
                        ? unshared
                        : arena.latest_copy(matrix.first, static_cast<std::size_t>(matrix.size()) * sizeof(T));
    bool is_same = latest != nullptr;
    if (is_same)
        detail::for_entries(matrix, [&](Index i, Index j) { is_same &= view_of(latest)(i, j) == matrix(i, j); });
    if (!is_same) copy(view_of(latest = arena.reserve<T>(matrix.size())), matrix);
    return static_cast<T*>(latest);
}

template <class T>
void multiply(View<T> c, Input<T> a, Input<T> b) {
    detail::product(c, T(1), a, b, T(0));
}

template <class T>
void add_product(View<T> c, Input<T> a, Input<T> b) {
    detail::product(c, T(1), a, b, T(1));
}

template <class T>
void subtract_product(View<T> c, Input<T> a, Input<T> b) {
    detail::product(c, T(-1), a, b, T(1));
}

/// `adjoint += left * right`, unless there is no adjoint.
template <class T>
void add_adjoint(View<T> adjoint, Input<T> left, Input<T> right) {
    detail::accumulate(adjoint, T(1), left, right);
}

template <class T>
void subtract_adjoint(View<T> adjoint, Input<T> left, Input<T> right) {
    detail::accumulate(adjoint, T(-1), left, right);
}

/// Libraries disagree about a step that is not positive, so the value is the library's own.
template <class T>
void norm(Input<T> x, View<T> result) {
    const T* lowest = x.row_step < 0 && x.rows > 0 ? &x(x.rows - 1, 0) : x.first;
    *result.first =
        detail::in_precision<T>(cblas_snrm2, cblas_dnrm2)(detail::narrow(x.rows), lowest, detail::narrow(x.row_step));
}

template <class T>
void norm_reverse(Input<T> x, View<T> d_x, Input<T> result, View<T> d_result) {
    if (detail::is_zero(d_result)) return;
    const T seed = *d_result.first;
    clear(d_result);
    if (!d_x.first || *result.first == 0) return;
    for (Index i = 0; i < x.rows; ++i) d_x(i, 0) += scale(seed, x(i, 0) / *result.first);
}

/// x = inverse(t) * x, for a triangle that is usable.
template <class T>
void solve_triangular(Input<T> t, bool is_lower, bool is_unit, View<T> x) {
    using detail::is_by_columns, detail::leading, detail::narrow;
    if (x.size() == 0) return;
    if (!detail::is_usable(x)) {
        const detail::Scratch<T> packed(x);
        solve_triangular(t, is_lower, is_unit, packed.view());
        return copy(x, packed.view());
    }
    const auto stored = is_lower == is_by_columns(t) ? CblasLower : CblasUpper;
    const auto diagonal = is_unit ? CblasUnit : CblasNonUnit;
    if (x.cols == 1)
        return detail::in_precision<T>(cblas_strsv, cblas_dtrsv)(CblasColMajor, stored, detail::transposition(t),
                                                                 diagonal, narrow(x.rows), t.first, leading(t), x.first,
                                                                 narrow(x.rows > 1 ? x.row_step : 1));
    // By rows, x' = x' * inverse(t').
    const bool is_left = is_by_columns(x);
    const View<T> columns = is_left ? x : x.transpose();
    detail::in_precision<T>(cblas_strsm, cblas_dtrsm)(CblasColMajor, is_left ? CblasLeft : CblasRight, stored,
                                                      is_left == is_by_columns(t) ? CblasNoTrans : CblasTrans, diagonal,
                                                      narrow(columns.rows), narrow(columns.cols), 1, t.first,
                                                      leading(t), x.first, leading(x));
}

/// `x` is the solution. d_x = inverse(t') * d_x, and then d_t -= d_x * x' where t was read.
template <class T>
void solve_triangular_reverse(Input<T> t, View<T> d_t, bool is_lower, bool is_unit, Input<T> x, View<T> d_x) {
    if (detail::is_zero(d_x)) return;
    solve_triangular(t.transpose(), !is_lower, is_unit, d_x);
    if (d_t.first) detail::subtract_in_part(d_t, detail::triangle(is_lower, is_unit), d_x, x.transpose());
}

}  // namespace adjoin::blas
