// The Cholesky factorisation, in place on a lower triangle. See Note [Matrix rules].
//
// Note [Reversing Cholesky]
// A step of the factorisation is  L11 = chol(A11),  L21 = A21 inverse(L11'),  A22 -= lower(L21 L21').
// With S = d_A + d_A', its reverse is
//     d_L21 -= S22 L21,  S21 = d_L21 inverse(L11),  d_L11 -= lower(S21' L21),  and then the same within block 11.
// S takes the place of d_L, and differs from d_A only by its doubled diagonal. Nearly all the work is the first
// product.
#pragma once

#include <Eigen/Cholesky>
#include <algorithm>
#include <stdexcept>

#include "../failure.hpp"
#include "operands.hpp"
#include "views.hpp"

namespace adjoin {
namespace detail {

template <class T>
void reverse_cholesky_by_columns(const ByColumns<const T>& l, ByColumns<T> s) {
    const Eigen::Index size = l.rows();
    for (Eigen::Index k = size - 1; k >= 0; --k) {
        for (Eigen::Index j = size - 1; j > k; --j) {
            T sum = s(j, j) * l(j, k);
            for (Eigen::Index i = j + 1; i < size; ++i) {
                sum += s(i, j) * l(i, k);
                s(i, k) -= s(i, j) * l(j, k);
            }
            s(j, k) -= sum;
        }
        T diagonal = s(k, k);
        for (Eigen::Index i = k + 1; i < size; ++i) {
            s(i, k) /= l(k, k);
            diagonal -= s(i, k) * l(i, k);
        }
        s(k, k) = diagonal / l(k, k);
    }
}

template <class T>
void reverse_cholesky_by_blocks(const ByColumns<const T>& l, ByColumns<T> s) {
    constexpr Eigen::Index narrow = 16;
    constexpr Eigen::Index wide = 48;
    const Eigen::Index size = l.rows();
    if (size <= narrow) return reverse_cholesky_by_columns<T>(l, s);
    const Eigen::Index block = size > 2 * wide ? wide : narrow;
    for (Eigen::Index start = (size - 1) / block * block; start >= 0; start -= block) {
        const Eigen::Index width = std::min(block, size - start);
        const Eigen::Index end = start + width;
        const Eigen::Index rest = size - end;
        const auto l11 = by_columns(&l.coeffRef(start, start), width, width, l.outerStride());
        auto s11 = by_columns(&s(start, start), width, width, s.outerStride());
        if (rest > 0) {
            const auto l21 = l.block(end, start, rest, width);
            auto s21 = s.block(end, start, rest, width);
            s21.noalias() -= s.block(end, end, rest, rest).template selfadjointView<Eigen::Lower>() * l21;
            l11.template triangularView<Eigen::Lower>().template solveInPlace<Eigen::OnTheRight>(s21);
            s11.template triangularView<Eigen::Lower>() -= s21.transpose() * l21;
        }
        reverse_cholesky_by_blocks<T>(l11, s11);
    }
}

}  // namespace detail

/// Returns -1, or the index of the first pivot that is not positive. The strict upper triangle is left alone.
template <class Matrix>
long cholesky(Matrix&& a) {
    using T = detail::ScalarOf<Matrix>;
    long failed = -1;
    // This is all that Eigen::LLT does, but for a copy and a norm.
    detail::with_columns(detail::to_write(a), Eigen::Lower, [&](detail::ByColumns<T> columns) {
        failed = static_cast<long>(Eigen::internal::llt_inplace<T, Eigen::Lower>::blocked(columns));
    });
    return failed;
}

/// Replaces the adjoint of the factor by that of the lower triangle which was factored.
template <class Matrix, class Adjoint>
void cholesky_reverse(const Matrix& l, Adjoint&& d_l) {
    using T = detail::ScalarOf<Matrix>;
    const auto adjoint = detail::to_write(d_l);
    if (detail::is_zero(adjoint, Eigen::Lower)) return;
    detail::with_columns(detail::to_read(l), Eigen::Lower, [&](const detail::ByColumns<const T>& factor) {
        detail::with_columns(adjoint, Eigen::Lower, [&](detail::ByColumns<T> s) {
            detail::reverse_cholesky_by_blocks<T>(factor, s);
            s.diagonal() *= T(0.5);
        });
    });
}

/// Marks a lower triangle that a failed factorisation has left half done.
template <class Matrix>
void abandon(Matrix&& /*l*/) {}

template <class Adjoint>
void abandon_reverse(Adjoint&& d_l) {
    if (!detail::is_zero(d_l, Eigen::Lower))
        detail::fail<std::domain_error>("LLT has no derivative: it failed, and its result is used");
}

}  // namespace adjoin
