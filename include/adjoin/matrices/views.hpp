// Memory seen as an Eigen matrix.
//
// Note [Matrix rules]
// A rule takes views of any kind, or plain matrices. An adjoint has the shape of its original, and null data if that
// has no derivative. A reverse rule adds to the adjoints of inputs, leaves those of outputs zero, and replaces those of
// operands that were changed in place. If the outputs' adjoints are all zero it adds nothing, whatever the values are.
//
// A forward rule runs after its operation. It sets the tangents of outputs, to NaN where there is no derivative. A
// tangent, too, has null data if there is none. The forward rule has a reverse of its own, for an hvp, in which
// `d_dot_a` is the adjoint of the tangent of `a`.
#pragma once

#include <Eigen/Core>
#include <type_traits>

namespace adjoin {
namespace detail {

template <class T, int rows, int cols, int order, class Stride>
using View =
    Eigen::Map<std::conditional_t<std::is_const_v<T>, const Eigen::Matrix<std::remove_const_t<T>, rows, cols, order>,
                                  Eigen::Matrix<std::remove_const_t<T>, rows, cols, order>>,
               Eigen::Unaligned, Stride>;

using Unstrided = Eigen::Stride<0, 0>;
using AnyStrides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;

template <class T, class Stride = Eigen::OuterStride<>>
using ByColumns = View<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor, Stride>;
template <class T, class Stride = Eigen::OuterStride<>>
using ByRows = View<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor, Stride>;
template <class T, class Stride = Eigen::InnerStride<>>
using Column = View<T, Eigen::Dynamic, 1, Eigen::ColMajor, Stride>;
template <class T, class Stride = Eigen::InnerStride<>>
using Row = View<T, 1, Eigen::Dynamic, Eigen::RowMajor, Stride>;
template <class T>
using Strided = ByColumns<T, AnyStrides>;

}  // namespace detail

template <class T>
auto by_columns(T* first, Eigen::Index rows, Eigen::Index cols) {
    return detail::ByColumns<T, detail::Unstrided>(first, rows, cols);
}

template <class T>
auto by_columns(T* first, Eigen::Index rows, Eigen::Index cols, Eigen::Index outer_stride) {
    return detail::ByColumns<T>(first, rows, cols, Eigen::OuterStride<>(outer_stride));
}

template <class T>
auto by_rows(T* first, Eigen::Index rows, Eigen::Index cols) {
    return detail::ByRows<T, detail::Unstrided>(first, rows, cols);
}

template <class T>
auto by_rows(T* first, Eigen::Index rows, Eigen::Index cols, Eigen::Index outer_stride) {
    return detail::ByRows<T>(first, rows, cols, Eigen::OuterStride<>(outer_stride));
}

template <class T>
auto column(T* first, Eigen::Index size) {
    return detail::Column<T, detail::Unstrided>(first, size);
}

template <class T>
auto column(T* first, Eigen::Index size, Eigen::Index stride) {
    return detail::Column<T>(first, size, Eigen::InnerStride<>(stride));
}

template <class T>
auto row(T* first, Eigen::Index size) {
    return detail::Row<T, detail::Unstrided>(first, size);
}

template <class T>
auto row(T* first, Eigen::Index size, Eigen::Index stride) {
    return detail::Row<T>(first, size, Eigen::InnerStride<>(stride));
}

/// Entry (i, j) is `first[i * row_stride + j * col_stride]`.
template <class T>
auto strided(T* first, Eigen::Index rows, Eigen::Index cols, Eigen::Index row_stride, Eigen::Index col_stride) {
    return detail::Strided<T>(first, rows, cols, detail::AnyStrides(col_stride, row_stride));
}

}  // namespace adjoin
