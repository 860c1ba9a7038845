// Eigen's dense solvers, and what they give besides solutions. The caller includes the solver's own header.
// See Note [Matrix rules].
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "../arena.hpp"
#include "../failure.hpp"
#include "operands.hpp"
#include "solves.hpp"
#include "svd_options.hpp"
#include "triangular.hpp"
#include "views.hpp"

namespace adjoin {
namespace detail {

template <class Solver>
using Threshold = decltype(std::declval<Solver&>().setThreshold(1));
template <class Solver>
using Invertible = decltype(std::declval<Solver&>().isInvertible());
template <class Solver>
using Info = decltype(std::declval<Solver&>().info());
template <class Solver>
using LuFactors = decltype(std::declval<Solver&>().matrixLU());
template <class Solver>
using QrFactors = decltype(std::declval<Solver&>().logAbsDeterminant());
template <class Solver>
using LdltFactors = decltype(std::declval<Solver&>().matrixLDLT());
template <class Solver>
using SvdFactors = decltype(std::declval<Solver&>().singularValues());
template <class Solver>
using CompleteFactors = decltype(std::declval<Solver&>().matrixQTZ());

template <class Solver, class T = typename Solver::MatrixType::Scalar>
class DenseFactors final : public Factors<T> {
public:
    DenseFactors(const Strided<const T>& a, double threshold) {
        if constexpr (offers<Threshold, Solver>)
            if (threshold >= 0) solver_.setThreshold(static_cast<T>(threshold));
        if constexpr (offers<SvdFactors, Solver>)
            solver_.compute(a, svd_options<Solver>(false, false));
        else
            solver_.compute(a);
        if (a.rows() != a.cols()) oblong_ = a;
    }

    long info() const override {
        if constexpr (offers<Info, Solver>) return solver_.info();
        return Eigen::Success;
    }
    long rank() const override {
        if constexpr (offers<Rank, Solver>) return static_cast<long>(solver_.rank());
        fail_for_lack_of_method();
    }
    long is_invertible() const override {
        if constexpr (offers<Invertible, Solver>) return solver_.isInvertible();
        fail_for_lack_of_method();
    }
    long is_positive() const override {
        if constexpr (is_ldlt) return solver_.isPositive();
        fail_for_lack_of_method();
    }
    long is_negative() const override {
        if constexpr (is_ldlt) return solver_.isNegative();
        fail_for_lack_of_method();
    }

    Answer answer() const override {
        if (info() != Eigen::Success) return Answer::Failed;
        // Without full rank, FullPivLU's transposed solve is not the transpose of its solve.
        if (!has_full_rank()) return is_ldlt || (offers<Rank, Solver> && !is_lu) ? Answer::Truncated : Answer::Failed;
        if (oblong_.rows() > oblong_.cols() && !is_lu) return Answer::LeastSquares;
        constexpr bool finds_shortest = offers<CompleteFactors, Solver> || offers<SvdFactors, Solver>;
        return oblong_.rows() < oblong_.cols() && finds_shortest ? Answer::MinimumNorm : Answer::Exact;
    }

    Dense<T> solve(const Dense<T>& b, const Dense<T>* /*guess*/) const override { return solve_by(solver_, b); }
    Dense<T> solve_transposed(const Dense<T>& b) const override {
        if constexpr (part == both_triangles) return solve_by(solver_.transpose(), b);
        return solve_by(solver_, b);
    }
    Dense<T> times(const Dense<T>& x) const override { return oblong_ * x; }
    Dense<T> transposed_times(const Dense<T>& y) const override { return oblong_.transpose() * y; }
    Dense<T> multiply(const Strided<const T>& entries, const Dense<T>& x, bool transposes) const override {
        const Dense<T> matrix = completed<T>(entries, part);
        if (transposes) return matrix.transpose() * x;
        return matrix * x;
    }
    void add_product(Strided<T> d_a, const Dense<T>& left, const Dense<T>& right) const override {
        add_symmetric_product<T>(d_a, part, left, right);
    }

    T determinant() const override {
        if constexpr (is_lu) return solver_.determinant();
        fail_for_lack_of_method();
    }
    T log_abs_determinant() const override {
        if constexpr (offers<QrFactors, Solver>) return solver_.logAbsDeterminant();
        fail_for_lack_of_method();
    }
    Dense<T> pivots() const override {
        if constexpr (is_ldlt) return solver_.vectorD();
        fail_for_lack_of_method();
    }

    PackedFactors<T> packed() const override {
        PackedFactors<T> parts;
        if constexpr (is_lu) {
            parts.triangles = solver_.matrixLU();
            parts.rows.indices() = solver_.permutationP().indices();
            parts.columns.setIdentity(solver_.cols());
            if constexpr (offers<Rank, Solver>) parts.columns.indices() = solver_.permutationQ().indices();
        } else if constexpr (is_ldlt) {
            parts.triangles = solver_.matrixLDLT();
            if (part == Eigen::Upper) parts.triangles.transposeInPlace();
            parts.rows = solver_.transpositionsP();
            parts.columns = parts.rows.transpose();
        } else {
            fail_for_lack_of_method();
        }
        return parts;
    }

private:
    static constexpr bool is_lu = offers<LuFactors, Solver>;
    static constexpr bool is_ldlt = offers<LdltFactors, Solver>;
    static constexpr int part = part_read_by<Solver>();

    /// Eigen's kernels for a vector are several times as fast as those for a matrix of one column.
    template <class Inverse>
    static Dense<T> solve_by(const Inverse& inverse, const Dense<T>& b) {
        if (b.cols() > 1) return inverse.solve(b);
        const DenseVector<T> x = inverse.solve(b.col(0));
        return x;
    }

    bool has_full_rank() const {
        if constexpr (offers<Rank, Solver>)
            return solver_.rank() == std::min(solver_.rows(), solver_.cols());
        else if constexpr (is_ldlt)
            return !(solver_.vectorD().array().abs() <= std::numeric_limits<T>::min()).any();
        else if constexpr (is_lu)
            return (solver_.matrixLU().diagonal().array() != T(0)).all();
        else if constexpr (offers<QrFactors, Solver>)
            return (solver_.matrixQR().diagonal().array() != T(0)).all();
        else
            return true;
    }

    Solver solver_;
    /// The matrix, unless it is square.
    Dense<T> oblong_;
};

/// The adjugate of an upper triangle, without a division. Entry (i, j) of the inverse, times the pivots i to j, obeys
/// a recurrence in j; the other pivots are multiplied in afterwards.
template <class T>
Dense<T> adjugate_of_upper(const Dense<T>& u) {
    const Eigen::Index size = u.rows();
    Dense<T> adjugate = Dense<T>::Identity(size, size);
    for (Eigen::Index j = 1; j < size; ++j)
        for (Eigen::Index k = 0; k < j; ++k)
            adjugate.col(j).head(k + 1) = adjugate.col(j).head(k + 1) * u(k, k) - adjugate.col(k).head(k + 1) * u(k, j);
    for (Eigen::Index k = 0; k < size; ++k) {
        adjugate.bottomRows(size - k - 1) *= u(k, k);
        adjugate.leftCols(k) *= u(k, k);
    }
    return adjugate;
}

template <class T>
Dense<T> adjugate(const PackedFactors<T>& lu) {
    Dense<T> result = lu.rows;
    solve_triangular<Eigen::UnitLower>(lu.triangles, result);
    const T product = lu.triangles.diagonal().prod();
    if (std::isnormal(product)) {
        solve_triangular<Eigen::Upper>(lu.triangles, result);
        result *= product;
    } else {
        result = adjugate_of_upper(lu.triangles) * result;
    }
    if (lu.rows.determinant() != lu.columns.determinant()) result = -result;
    return lu.columns * result;
}

}  // namespace detail

/// Factors `a`, for as long as the enclosing Rewind lasts. `threshold` is for setThreshold, unless it is negative.
template <class Solver, class Matrix>
const Factors<detail::ScalarOf<Matrix>>* factor(Arena& arena, const Matrix& a, double threshold) {
    if (a.size() == 0) return arena.make<detail::EmptyFactors<detail::ScalarOf<Matrix>>>(a.rows(), a.cols());
    return arena.make<detail::DenseFactors<Solver>>(detail::to_read(a), threshold);
}

/// For the LU solvers.
template <class T, class Matrix, class Result>
void determinant(const Factors<T>* factors, const Matrix& /*a*/, Result&& out) {
    detail::to_write(out)(0, 0) = factors->determinant();
}

template <class T, class MatrixAdjoint, class ResultAdjoint>
void determinant_reverse(const Factors<T>* factors, MatrixAdjoint&& d_a, ResultAdjoint&& d_out) {
    const T seed = detail::consume<T>(detail::to_write(d_out))(0, 0);
    if (seed == 0 || !d_a.data() || d_a.size() == 0) return;
    detail::to_write(d_a) += seed * detail::adjugate(factors->packed()).transpose();
}

/// For the QR solvers.
template <class T, class Matrix, class Result>
void log_abs_determinant(const Factors<T>* factors, const Matrix& /*a*/, Result&& out) {
    detail::to_write(out)(0, 0) = factors->log_abs_determinant();
}

template <class T, class MatrixAdjoint, class ResultAdjoint>
void log_abs_determinant_reverse(const Factors<T>* factors, MatrixAdjoint&& d_a, ResultAdjoint&& d_out) {
    const T seed = detail::consume<T>(detail::to_write(d_out))(0, 0);
    if (seed == 0 || !d_a.data() || d_a.size() == 0) return;
    if (factors->answer() != detail::Answer::Exact)
        detail::fail<std::domain_error>("the logarithm of a determinant has no derivative: its matrix is singular");
    detail::to_write(d_a) += seed * factors->solve_transposed(detail::Dense<T>::Identity(d_a.rows(), d_a.cols()));
}

/// LDLT's vectorD.
template <class T, class Matrix, class Result>
void pivots(const Factors<T>* factors, const Matrix& /*a*/, Result&& out) {
    detail::to_write(out) = factors->pivots();
}

/// With w = inverse(l) * p, the pivots are the diagonal of w a w', and a change of w does not move them.
template <class T, class MatrixAdjoint, class ResultAdjoint>
void pivots_reverse(const Factors<T>* factors, MatrixAdjoint&& d_a, ResultAdjoint&& d_out) {
    const detail::Dense<T> seed = detail::consume<T>(detail::to_write(d_out));
    if (detail::is_zero(seed) || !d_a.data()) return;
    const detail::PackedFactors<T> ldl = factors->packed();
    Eigen::Index last = seed.rows() - 1;
    while (seed(last, 0) == 0) --last;
    if ((ldl.triangles.diagonal().head(last).array() == T(0)).any())
        detail::fail<std::domain_error>("a pivot of an LDLT factorisation has no derivative: an earlier one is zero");
    detail::Dense<T> w = ldl.rows;
    solve_triangular<Eigen::UnitLower>(ldl.triangles, w);
    const detail::Dense<T> used = w.topRows(last + 1).transpose();
    factors->add_product(detail::to_write(d_a), used * seed.col(0).head(last + 1).asDiagonal(), used);
}

}  // namespace adjoin
