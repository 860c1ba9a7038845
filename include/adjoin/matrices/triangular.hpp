// Triangular solves. See Note [Matrix rules].
#pragma once

#include <Eigen/Core>

#include "operands.hpp"
#include "views.hpp"

namespace adjoin {
namespace detail {

/// Eigen's kernels read a triangle in either storage order, so only one with two strides is copied.
template <class Matrix>
using Triangle = Eigen::Ref<const Eigen::Matrix<ScalarOf<Matrix>, Eigen::Dynamic, Eigen::Dynamic,
                                                Matrix::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor>>;

template <int mode, bool is_column, class Matrix, class T = ScalarOf<Matrix>>
void substitute(const Matrix& triangle, const Strided<T>& x) {
    with_columns(x, both_triangles, [&](ByColumns<T> columns) {
        const auto view = triangle.template triangularView<mode>();
        if constexpr (!is_column)
            if (columns.cols() > 1) return view.solveInPlace(columns);
        view.solveInPlace(column(columns.data(), columns.rows()));
    });
}

}  // namespace detail

/// x = inverse(t) * x. Only the triangle that `mode` names is read.
template <int mode, class Matrix, class Solution>
void solve_triangular(const Matrix& t, Solution&& x) {
    if (x.size() == 0) return;
    detail::substitute<mode, std::decay_t<Solution>::ColsAtCompileTime == 1>(detail::Triangle<Matrix>(t),
                                                                             detail::to_write(x));
}

/// `x` is the solution. d_x = inverse(t') * d_x, and then d_t -= d_x * x' where t was read.
template <int mode, class Matrix, class MatrixAdjoint, class Solution, class SolutionAdjoint>
void solve_triangular_reverse(const Matrix& t, MatrixAdjoint&& d_t, const Solution& x, SolutionAdjoint&& d_x) {
    using T = detail::ScalarOf<Matrix>;
    const auto adjoint = detail::to_write(d_x);
    if (detail::is_zero(adjoint)) return;
    const detail::Triangle<Matrix> triangle(t);
    detail::substitute<detail::mirrored(mode), Solution::ColsAtCompileTime == 1>(triangle.transpose(), adjoint);
    if (d_t.data()) detail::add_product<T>(detail::to_write(d_t), mode, -adjoint, detail::to_read(x));
}

}  // namespace adjoin
