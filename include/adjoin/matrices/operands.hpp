// What the matrix rules share. They bring views to a few types, because each of Eigen's kernels is slow to compile.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <limits>
#include <type_traits>

#include "views.hpp"

namespace adjoin::detail {

template <class T>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor>;
template <class T>
using DenseVector = Eigen::Matrix<T, Eigen::Dynamic, 1>;
template <class Matrix>
using ScalarOf = typename std::decay_t<Matrix>::Scalar;

/// A part of a matrix is one of Eigen's triangular modes, or this.
inline constexpr int both_triangles = int{Eigen::Lower} | int{Eigen::Upper};

constexpr int mirrored(int part) { return (part & both_triangles) == both_triangles ? part : part ^ both_triangles; }

/// The rows of one column that lie in a part.
struct Span {
    Eigen::Index first = 0;
    Eigen::Index size = 0;
};

inline Span rows_in(int part, Eigen::Index col, Eigen::Index rows) {
    const Eigen::Index gap = part & Eigen::UnitDiag ? 1 : 0;
    const Eigen::Index first = part & Eigen::Upper ? 0 : col + gap;
    return {first, (part & Eigen::Lower ? rows : col + 1 - gap) - first};
}

template <class Matrix>
Strided<const ScalarOf<Matrix>> to_read(const Matrix& matrix) {
    return strided<const ScalarOf<Matrix>>(matrix.data(), matrix.rows(), matrix.cols(), matrix.rowStride(),
                                           matrix.colStride());
}

/// A view that is itself const still gives leave to write.
template <class Matrix>
Strided<ScalarOf<Matrix>> to_write(Matrix& matrix) {
    using Mutable = std::remove_const_t<Matrix>;
    static_assert(!std::is_const_v<Matrix> || !std::is_base_of_v<Eigen::PlainObjectBase<Mutable>, Mutable>);
    return strided<ScalarOf<Matrix>>(const_cast<Mutable&>(matrix).data(), matrix.rows(), matrix.cols(),
                                     matrix.rowStride(), matrix.colStride());
}

template <class StridedView>
// NOLINTNEXTLINE(performance-unnecessary-value-param): a const map gives only const data.
StridedView transposed(StridedView view) {
    return strided(view.data(), view.cols(), view.rows(), view.colStride(), view.rowStride());
}

template <class Matrix>
bool is_zero(const Matrix& matrix, int part = both_triangles) {
    for (Eigen::Index j = 0; matrix.data() && j < matrix.cols(); ++j) {
        const Span span = rows_in(part, j, matrix.rows());
        for (Eigen::Index i = span.first; i < span.first + span.size; ++i)
            if (matrix(i, j) != 0) return false;
    }
    return true;
}

/// Takes the adjoint of an output, and leaves zeros.
template <class T>
Dense<T> consume(Strided<T> adjoint) {
    if (!adjoint.data()) return Dense<T>::Zero(adjoint.rows(), adjoint.cols());
    Dense<T> taken = adjoint;
    adjoint.setZero();
    return taken;
}

template <class To, class From>
void copy_part(To& to, const From& from, int part) {
    for (Eigen::Index j = 0; j < from.cols(); ++j) {
        const Span span = rows_in(part, j, from.rows());
        for (Eigen::Index i = span.first; i < span.first + span.size; ++i) to(i, j) = from(i, j);
    }
}

/// One part of a tangent, with zeros elsewhere, and everywhere if it does not exist.
template <class T>
Dense<T> part_of(const Strided<const T>& tangent, int part = both_triangles) {
    Dense<T> copy = Dense<T>::Zero(tangent.rows(), tangent.cols());
    if (tangent.data()) copy_part(copy, tangent, part);
    return copy;
}

/// The symmetric matrix that a triangle stands for, or the whole matrix.
template <class T>
Dense<T> completed(const Strided<const T>& tangent, int part) {
    Dense<T> whole = part_of<T>(tangent, part);
    if (part != both_triangles) {
        const auto mirror = whole.transpose();
        copy_part(whole, mirror, mirrored(part) | Eigen::UnitDiag);
    }
    return whole;
}

/// Gives a result to a tangent, or a term to an adjoint, if that exists.
template <class T>
void assign(Strided<T> tangent, const Dense<T>& result) {
    if (tangent.data()) tangent = result;
}

template <class T>
void add(Strided<T> adjoint, const Dense<T>& term) {
    if (adjoint.data()) adjoint += term;
}

template <class T>
inline constexpr T no_derivative = std::numeric_limits<T>::quiet_NaN();

/// Calls `work` with contiguous columns: the view's own, or a copy of `part`, which is written back unless T is const.
template <class Matrix, class Work>
// NOLINTNEXTLINE(performance-unnecessary-value-param): a const map gives only const data.
void with_columns(Matrix view, int part, const Work& work) {
    using T = std::remove_pointer_t<decltype(view.data())>;
    const Eigen::Index rows = view.rows();
    const Eigen::Index cols = view.cols();
    if (view.rowStride() == 1 && (cols == 1 || view.colStride() >= rows))
        return work(by_columns<T>(view.data(), rows, cols, std::max(rows, view.colStride())));
    Dense<std::remove_const_t<T>> copy = Dense<std::remove_const_t<T>>::Zero(rows, cols);
    copy_part(copy, view, part);
    work(by_columns<T>(copy.data(), rows, cols, rows));
    if constexpr (!std::is_const_v<T>) copy_part(view, copy, part);
}

/// Adds `left` times the transpose of `right` to one part of `sum`, and computes little of the rest.
template <class T>
void add_product(Strided<T> sum, int part, const Dense<T>& left, const Dense<T>& right) {
    const Eigen::Index rows = sum.rows();
    const Eigen::Index step = sum.rowStride();
    if (sum.colStride() == 1 && step != 1) return add_product<T>(transposed(sum), mirrored(part), right, left);
    const auto add = [&](Eigen::Index col, Span span, const T* terms, T weight) {
        if (span.size == 0) return;
        T* first = &sum(span.first, col);
        if (step == 1)
            column(first, span.size) += weight * column(terms, span.size);
        else
            column(first, span.size, step) += weight * column(terms, span.size);
    };
    if (left.cols() == 1) {
        for (Eigen::Index j = 0; j < sum.cols(); ++j) {
            const Span span = rows_in(part, j, rows);
            add(j, span, left.data() + span.first, right(j, 0));
        }
        return;
    }
    constexpr Eigen::Index panel_width = 64;
    Dense<T> panel(rows, std::min(panel_width, sum.cols()));
    for (Eigen::Index start = 0; start < sum.cols(); start += panel_width) {
        const Eigen::Index width = std::min(panel_width, sum.cols() - start);
        const Eigen::Index top = part & Eigen::Upper ? 0 : start;
        const Eigen::Index height = (part & Eigen::Lower ? rows : start + width) - top;
        panel.block(top, 0, height, width).noalias() =
            left.middleRows(top, height) * right.middleRows(start, width).transpose();
        for (Eigen::Index j = 0; j < width; ++j) {
            const Span span = rows_in(part, start + j, rows);
            add(start + j, span, panel.data() + j * rows + span.first, T(1));
        }
    }
}

/// Like `add_product` for a symmetric matrix of which `part` is read, so that an entry stands for its mirror image too.
template <class T>
void add_symmetric_product(const Strided<T>& sum, int part, const Dense<T>& left, const Dense<T>& right) {
    add_product<T>(sum, part, left, right);
    if (part != both_triangles) add_product<T>(sum, part | Eigen::UnitDiag, right, left);
}

}  // namespace adjoin::detail
