// The forward rules of determinants, and of LDLT's pivots. See Note [Matrix rules].
//
// A Hessian is symmetric. So what the reverse of each adds to `d_a` is the tangent of what it adds to `d_dot_a`.
#pragma once

#include <Eigen/Core>
#include <Eigen/LU>

#include "../../math.hpp"
#include "../factors.hpp"
#include "../operands.hpp"
#include "../triangular.hpp"

namespace adjoin {
namespace detail {

/// The trace of `slopes * tangent`.
template <class T>
T trace_of_product(const Dense<T>& slopes, const Strided<const T>& tangent) {
    T sum = 0;
    for (Eigen::Index j = 0; j < tangent.cols(); ++j)
        for (Eigen::Index i = 0; i < tangent.rows(); ++i) sum += adjoin::scale(tangent(i, j), slopes(j, i));
    return sum;
}

/// The tangent of the adjugate of a diagonal matrix, without a division.
template <class T>
Dense<T> advance_diagonal_adjugate(const DenseVector<T>& pivots, const Dense<T>& tangent) {
    const Eigen::Index size = pivots.size();
    Dense<T> result = Dense<T>::Zero(size, size);
    DenseVector<T> before(size);
    for (Eigen::Index j = 0; j < size; ++j) {
        T product = 1;
        for (Eigen::Index i = 0; i < size; ++i) {
            before(i) = product;
            if (i != j) product *= pivots(i);
        }
        T after = 1;
        for (Eigen::Index i = size - 1; i >= 0; --i) {
            if (i == j) continue;
            const T others = before(i) * after;
            result(i, j) = -tangent(i, j) * others;
            result(j, j) += tangent(i, i) * others;
            after *= pivots(i);
        }
    }
    return result;
}

/// The tangent of the cofactors. A formula with the inverse would cancel where the matrix is nearly singular. Full
/// pivoting leaves all that is small in a diagonal matrix, between two unit triangles without large entries.
template <class T>
Dense<T> advance_cofactors(const Dense<T>& a, const Dense<T>& dot_a) {
    const Eigen::FullPivLU<Dense<T>> lu(a);
    Dense<T> triangles = lu.matrixLU();
    const DenseVector<T> pivots = triangles.diagonal();
    for (Eigen::Index j = 0; j < a.cols(); ++j)
        for (Eigen::Index i = 0; i < j; ++i)
            if (pivots(i) != 0) triangles(i, j) /= pivots(i);
    const Dense<T> mirror = triangles.transpose();
    Dense<T> work = lu.permutationP() * dot_a;
    work = work * lu.permutationQ();
    solve_triangular<Eigen::UnitLower>(triangles, work);
    solve_triangular<Eigen::UnitLower>(mirror, transposed(to_write(work)));
    work = advance_diagonal_adjugate<T>(pivots, work);
    solve_triangular<Eigen::UnitUpper>(triangles, work);
    solve_triangular<Eigen::UnitUpper>(mirror, transposed(to_write(work)));
    work = lu.permutationQ() * work;
    work = work * lu.permutationP();
    if (lu.permutationP().determinant() != lu.permutationQ().determinant()) work = -work;
    return work.transpose();
}

/// The columns w for which w' a w are the first `count` pivots.
template <class T>
Dense<T> pivot_weights(const PackedFactors<T>& ldl, Eigen::Index count) {
    Dense<T> w = ldl.rows;
    solve_triangular<Eigen::UnitLower>(ldl.triangles, w);
    return w.topRows(count).transpose();
}

}  // namespace detail

template <class T, class A, class DotA, class Out, class DotOut>
void determinant_tangent(const Factors<T>* factors, const A& /*a*/, const DotA& dot_a, const Out& /*out*/,
                         DotOut&& dot_out) {
    const auto tangent = detail::to_read(dot_a);
    detail::to_write(dot_out)(0, 0) =
        detail::is_zero(tangent) ? T(0) : detail::trace_of_product<T>(detail::adjugate(factors->packed()), tangent);
}

template <class T, class A, class DA, class DotA, class DDotA, class DDotOut>
void determinant_tangent_reverse(const Factors<T>* factors, const A& a, DA&& d_a, const DotA& dot_a, DDotA&& d_dot_a,
                                 DDotOut&& d_dot_out) {
    using detail::to_read;
    if (detail::is_zero(to_read(d_dot_out))) return;
    const T seed = d_dot_out(0, 0);
    determinant_reverse(factors, d_dot_a, d_dot_out);
    if (!detail::is_zero(to_read(dot_a)))
        detail::add<T>(detail::to_write(d_a), seed * detail::advance_cofactors<T>(to_read(a), to_read(dot_a)));
}

template <class T, class A, class DotA, class Out, class DotOut>
void log_abs_determinant_tangent(const Factors<T>* factors, const A& a, const DotA& dot_a, const Out& /*out*/,
                                 DotOut&& dot_out) {
    const auto tangent = detail::to_read(dot_a);
    T result = 0;
    if (!detail::is_zero(tangent))
        result = factors->answer() == detail::Answer::Exact
                     ? detail::trace_of_product<T>(factors->solve_again(detail::Dense<T>::Identity(a.rows(), a.cols())),
                                                   tangent)
                     : detail::no_derivative<T>;
    detail::to_write(dot_out)(0, 0) = result;
}

template <class T, class DA, class DotA, class DDotA, class DDotOut>
void log_abs_determinant_tangent_reverse(const Factors<T>* factors, DA&& d_a, const DotA& dot_a, DDotA&& d_dot_a,
                                         DDotOut&& d_dot_out) {
    if (detail::is_zero(detail::to_read(d_dot_out))) return;
    const T seed = d_dot_out(0, 0);
    log_abs_determinant_reverse(factors, d_dot_a, d_dot_out);
    if (detail::is_zero(detail::to_read(dot_a))) return;
    const detail::Dense<T> relative = factors->solve_again(detail::to_read(dot_a));
    detail::add<T>(detail::to_write(d_a), -seed * factors->solve_transposed(relative.transpose()));
}

/// A pivot has no derivative if an earlier one is zero.
template <class T, class A, class DotA, class Out, class DotOut>
void pivots_tangent(const Factors<T>* factors, const A& /*a*/, const DotA& dot_a, const Out& out, DotOut&& dot_out) {
    auto result = detail::to_write(dot_out);
    result.setZero();
    if (detail::is_zero(detail::to_read(dot_a))) return;
    const detail::Dense<T> w = detail::pivot_weights<T>(factors->packed(), out.rows());
    const detail::Dense<T> moved = factors->multiply(detail::to_read(dot_a), w, false);
    bool is_defined = true;
    for (Eigen::Index k = 0; k < out.rows(); ++k) {
        result(k, 0) = is_defined ? w.col(k).dot(moved.col(k)) : detail::no_derivative<T>;
        is_defined = is_defined && out(k, 0) != 0;
    }
}

/// With g = w' dot_a w, column i of w loses column j times g(i, j) over pivot j, for each j before it.
template <class T, class DA, class DotA, class DDotA, class DDotOut>
void pivots_tangent_reverse(const Factors<T>* factors, DA&& d_a, const DotA& dot_a, DDotA&& d_dot_a,
                            DDotOut&& d_dot_out) {
    if (detail::is_zero(detail::to_read(d_dot_out))) return;
    const detail::Dense<T> seed = detail::to_read(d_dot_out);
    pivots_reverse(factors, d_dot_a, d_dot_out);
    if (!d_a.data() || detail::is_zero(detail::to_read(dot_a))) return;
    Eigen::Index count = seed.rows();
    while (seed(count - 1, 0) == 0) --count;
    const detail::PackedFactors<T> ldl = factors->packed();
    const detail::Dense<T> w = detail::pivot_weights<T>(ldl, count);
    detail::Dense<T> core = w.transpose() * factors->multiply(detail::to_read(dot_a), w, false);
    for (Eigen::Index j = 0; j < count; ++j)
        for (Eigen::Index i = 0; i < count; ++i)
            core(i, j) = i > j ? -2 * seed(i, 0) * core(i, j) / ldl.triangles(j, j) : T(0);
    factors->add_product(detail::to_write(d_a), w * core, w);
}

}  // namespace adjoin
