// The rules for factorisations, by the program's own LAPACKE and CBLAS. See Note [Matrix rules].
//
// Pivots are LAPACK's row numbers as floating values, because that is what generated code keeps for a reverse sweep.
// They are zero if nothing was factored, as by OpenBLAS's gesv when there is no right-hand side.
#pragma once

#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>
#include <vector>

#include "blas.hpp"
#include "failure.hpp"

namespace adjoin::blas {
namespace detail {

template <class T>
int layout_of(View<T> view) {
    return is_by_columns(view) ? LAPACK_COL_MAJOR : LAPACK_ROW_MAJOR;
}

/// Turns d_l into S, in the terms of Note [Reversing Cholesky]: S = inverse(l') * symmetric(l' d_l) * inverse(l).
template <class T>
void reverse_cholesky_block(Input<T> l, View<T> s) {
    const Scratch<T> scratch(l.rows, l.cols);
    const View<T> core = scratch.view();
    multiply(core, Scratch<T>(l, triangle(true)).view().transpose(), Scratch<T>(s, triangle(true)).view());
    copy_part(core, core.transpose(), triangle(false, true));
    solve_triangular(l.transpose(), false, false, core);
    solve_triangular(l.transpose(), false, false, core.transpose());
    copy_part(s, core, triangle(true));
}

/// Both matrices are stored the same way.
template <class T>
void reverse_cholesky(Input<T> l, View<T> s) {
    constexpr Index block = 48;
    const auto layout = is_by_columns(s) ? CblasColMajor : CblasRowMajor;
    for (Index start = (l.rows - 1) / block * block; start >= 0; start -= block) {
        const Index width = std::min(block, l.rows - start);
        const Index end = start + width;
        const Index rest = l.rows - end;
        const Input<T> l11 = l.block(start, start, width, width);
        const View<T> s11 = s.block(start, start, width, width);
        if (rest > 0) {
            const Input<T> l21 = l.block(end, start, rest, width);
            const View<T> s21 = s.block(end, start, rest, width);
            in_precision<T>(cblas_ssymm, cblas_dsymm)(layout, CblasLeft, CblasLower, narrow(rest), narrow(width), -1,
                                                      &s(end, end), leading(s), l21.first, leading(l), 1, s21.first,
                                                      leading(s));
            solve_triangular(l11.transpose(), false, false, s21.transpose());
            subtract_in_part(s11, triangle(true), s21.transpose(), l21);
        }
        reverse_cholesky_block(l11, s11);
    }
    for (Index k = 0; k < s.rows; ++k) s(k, k) /= 2;
}

template <class T, class Factor>
Index with_pivots(View<T> pivots, const Factor& factor) {
    std::vector<lapack_int> rows(static_cast<std::size_t>(pivots.rows));
    const Index info = factor(rows.data());
    std::copy(rows.begin(), rows.end(), pivots.first);
    return info;
}

template <class T>
void undo_pivots(View<T> x, Input<T> pivots) {
    for (Index i = pivots.rows - 1; i >= 0; --i)
        for (Index j = 0; j < x.cols; ++j) std::swap(x(i, j), x(static_cast<Index>(pivots(i, 0)) - 1, j));
}

template <class T>
bool has_zero_pivot(View<T> lu) {
    for (Index k = 0; k < std::min(lu.rows, lu.cols); ++k)
        if (lu(k, k) == 0) return true;
    return false;
}

}  // namespace detail

/// The test with which LAPACKE's functions begin, unless it is switched off. The flags say which entries are read.
template <class T>
bool has_nan(View<T> a, bool reads_lower, bool reads_upper) {
    if (!LAPACKE_get_nancheck()) return false;
    const detail::Part part = {reads_lower, true, reads_upper};
    bool found = false;
    detail::for_entries(a, [&](Index i, Index j) { found |= part.has(i, j) && std::isnan(a(i, j)); });
    return found;
}

/// potrf on the lower triangle. Returns LAPACK's info.
template <class T>
Index cholesky(View<T> a) {
    return detail::in_precision<T>(LAPACKE_spotrf_work, LAPACKE_dpotrf_work)(
        LAPACK_COL_MAJOR, detail::is_by_columns(a) ? 'L' : 'U', detail::narrow(a.rows), a.first, detail::leading(a));
}

template <class T>
void cholesky_reverse(Input<T> l, View<T> d_l) {
    if (detail::is_zero(d_l, detail::triangle(true))) return;
    if (detail::is_by_columns(l) == detail::is_by_columns(d_l)) return detail::reverse_cholesky(l, d_l);
    const detail::Scratch<T> s(d_l, detail::triangle(true));
    detail::reverse_cholesky(detail::Scratch<T>(l, detail::triangle(true)).view(), s.view());
    detail::copy_part(d_l, s.view(), detail::triangle(true));
}

/// Marks a lower triangle that a failed factorisation has left half done, in a way that LAPACK does not specify.
template <class T>
void abandon(View<T> /*l*/) {}

template <class T>
void abandon_reverse(View<T> d_l) {
    if (!detail::is_zero(d_l, detail::triangle(true)))
        adjoin::detail::fail<std::domain_error>("potrf has no derivative: it failed, and its result is used");
}

/// getrf. Returns LAPACK's info.
template <class T>
Index factor_lu(View<T> a, View<T> pivots) {
    return detail::with_pivots(pivots, [&](lapack_int* rows) {
        return detail::in_precision<T>(LAPACKE_sgetrf_work, LAPACKE_dgetrf_work)(
            detail::layout_of(a), detail::narrow(a.rows), detail::narrow(a.cols), a.first, detail::leading(a), rows);
    });
}

/// For a square matrix, d_a = p' * inverse(l') * (strictly_lower(l' d_l) + upper(d_u u')) * inverse(u'). What lies
/// beside or below the square is the solution of a triangular system.
template <class T>
void factor_lu_reverse(Input<T> lu, View<T> d_lu, Input<T> pivots, View<T> d_pivots) {
    using detail::Scratch, detail::triangle;
    clear(d_pivots);
    if (detail::is_zero(d_lu) || detail::is_zero(pivots)) return;
    if (detail::has_zero_pivot(lu))
        adjoin::detail::fail<std::domain_error>("getrf has no derivative: its matrix is singular");
    const Index size = pivots.rows;
    const Input<T> square = lu.block(0, 0, size, size);
    const View<T> d_square = d_lu.block(0, 0, size, size);
    solve_triangular_reverse(square, d_square, true, true, lu.block(0, size, size, lu.cols - size),
                             d_lu.block(0, size, size, lu.cols - size));
    solve_triangular_reverse(square.transpose(), d_square.transpose(), true, false,
                             lu.block(size, 0, lu.rows - size, size).transpose(),
                             d_lu.block(size, 0, lu.rows - size, size).transpose());
    const Scratch<T> negated(size, size);
    const Scratch<T> l(square, triangle(true, true));
    for (Index k = 0; k < size; ++k) l.view()(k, k) = 1;
    detail::subtract_in_part(negated.view(), triangle(true, true), l.view().transpose(),
                             Scratch<T>(d_square, triangle(true, true)).view());
    detail::subtract_in_part(negated.view(), triangle(false), Scratch<T>(d_square, triangle(false)).view(),
                             Scratch<T>(square, triangle(false)).view().transpose());
    detail::for_entries(d_square, [&](Index i, Index j) { d_square(i, j) = -negated.view()(i, j); });
    solve_triangular(square.transpose(), false, true, d_square);
    solve_triangular(square, false, false, d_square.transpose());
    detail::undo_pivots(d_lu, pivots);
}

/// gesv, which leaves x alone if the matrix is singular. Returns LAPACK's info.
template <class T>
Index solve_lu(View<T> a, View<T> pivots, View<T> x) {
    const detail::Int x_leading = detail::is_by_columns(a) ? detail::leading(x) : detail::narrow(x.row_step);
    return detail::with_pivots(pivots, [&](lapack_int* rows) {
        return detail::in_precision<T>(LAPACKE_sgesv_work, LAPACKE_dgesv_work)(
            detail::layout_of(a), detail::narrow(a.rows), detail::narrow(x.cols), a.first, detail::leading(a), rows,
            x.first, x_leading);
    });
}

/// Unless the factors are used too, this costs no more than a second solve and one product.
template <class T>
void solve_lu_reverse(Input<T> lu, View<T> d_lu, Input<T> pivots, View<T> d_pivots, Input<T> x, View<T> d_x) {
    factor_lu_reverse(lu, d_lu, pivots, d_pivots);
    if (detail::is_zero(d_x) || detail::has_zero_pivot(lu)) return;
    solve_triangular(lu.transpose(), true, false, d_x);
    solve_triangular(lu.transpose(), false, true, d_x);
    detail::undo_pivots(d_x, pivots);
    if (d_lu.first) subtract_product(d_lu, d_x, x.transpose());
}

}  // namespace adjoin::blas
