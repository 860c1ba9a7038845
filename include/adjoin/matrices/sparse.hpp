// Eigen's sparse solvers, direct and iterative. The caller includes the solver's own header. See Note [Matrix rules].
#pragma once

#include <Eigen/SparseCore>
#include <algorithm>
#include <limits>
#include <memory>
#include <stdexcept>
#include <utility>

#include "../arena.hpp"
#include "../failure.hpp"
#include "operands.hpp"
#include "solves.hpp"
#include "views.hpp"

namespace adjoin {
namespace detail {

template <class Solver>
using Iterations = decltype(std::declval<Solver&>().iterations());
template <class Solver>
using PivotThreshold = decltype(std::declval<Solver&>().setPivotThreshold(1));

/// The matrix that a sparse solver was given, and the adjoints of its stored entries.
template <class Solver, class T = typename Solver::MatrixType::Scalar>
class SparseFactors : public Factors<T> {
public:
    using Matrix = typename Solver::MatrixType;

    Dense<T> times(const Dense<T>& x) const override { return matrix_ * x; }

    Dense<T> transposed_times(const Dense<T>& y) const override {
        return multiply(strided(matrix_.valuePtr(), matrix_.nonZeros(), 1, 1, 1), y, true);
    }

    Dense<T> multiply(const Strided<const T>& entries, const Dense<T>& x, bool transposes) const override {
        Dense<T> product = Dense<T>::Zero(transposes ? matrix_.cols() : matrix_.rows(), x.cols());
        for (Eigen::Index col = 0; col < x.cols(); ++col)
            for_entries([&](Eigen::Index k, Eigen::Index i, Eigen::Index j) {
                product(transposes ? j : i, col) += entries(k, 0) * x(transposes ? i : j, col);
            });
        return product;
    }

    void add_product(Strided<T> d_a, const Dense<T>& left, const Dense<T>& right) const override {
        for_entries(
            [&](Eigen::Index k, Eigen::Index i, Eigen::Index j) { d_a(k, 0) += left.row(i).dot(right.row(j)); });
    }

protected:
    static constexpr int part = part_read_by<Solver>();
    /// Given both triangles, ConjugateGradient takes the stored columns for rows.
    static constexpr bool are_rows_outer =
        Matrix::IsRowMajor || (offers<ChosenTriangle, Solver> && part == both_triangles);

    explicit SparseFactors(Matrix& matrix) { matrix_.swap(matrix); }
    const Matrix& matrix() const { return matrix_; }

private:
    /// Calls `visit(k, i, j)` for each place (i, j) at which the solver sees the stored entry k.
    template <class Visit>
    void for_entries(const Visit& visit) const {
        for (Eigen::Index outer = 0; outer < matrix_.outerSize(); ++outer) {
            for (Eigen::Index k = matrix_.outerIndexPtr()[outer]; k < matrix_.outerIndexPtr()[outer + 1]; ++k) {
                const Eigen::Index inner = matrix_.innerIndexPtr()[k];
                const Eigen::Index i = are_rows_outer ? outer : inner;
                const Eigen::Index j = are_rows_outer ? inner : outer;
                if ((part == Eigen::Lower && i < j) || (part == Eigen::Upper && i > j)) continue;
                visit(k, i, j);
                if (part != both_triangles && i != j) visit(k, j, i);
            }
        }
    }

    Matrix matrix_;
};

template <class Solver, class T = typename Solver::MatrixType::Scalar>
class DirectFactors final : public SparseFactors<Solver> {
public:
    DirectFactors(typename Solver::MatrixType& given, double threshold) : SparseFactors<Solver>(given) {
        if constexpr (offers<PivotThreshold, Solver>)
            if (threshold >= 0) solver_.setPivotThreshold(static_cast<T>(threshold));
        solver_.compute(this->matrix());
    }

    long info() const override { return solver_.info(); }
    long rank() const override {
        if constexpr (is_qr) return static_cast<long>(solver_.rank());
        fail_for_lack_of_method();
    }

    Answer answer() const override {
        if (solver_.info() != Eigen::Success) return Answer::Failed;
        if constexpr (is_qr)
            if (solver_.rank() < std::min(solver_.rows(), solver_.cols())) return Answer::Truncated;
        return solver_.rows() > solver_.cols() ? Answer::LeastSquares : Answer::Exact;
    }

    Dense<T> solve(const Dense<T>& b, const Dense<T>* /*guess*/) const override {
        // A solver that has failed writes nothing.
        Dense<T> x = Dense<T>::Zero(solver_.cols(), b.cols());
        x = solver_.solve(b);
        return x;
    }

    Dense<T> solve_transposed(const Dense<T>& b) const override {
        if constexpr (offers<ChosenTriangle, Solver>)
            return solver_.solve(b);
        else if constexpr (is_qr)
            return solve_transposed_by_qr(b);
        else
            return solver_.transpose().solve(b);
    }

private:
    static constexpr bool is_qr = offers<Rank, Solver>;

    /// q * inverse(r') * p' * b. The columns of r are not sorted, which Eigen's triangular solves would need.
    Dense<T> solve_transposed_by_qr(const Dense<T>& b) const {
        Dense<T> y = Dense<T>::Zero(solver_.rows(), b.cols());
        for (Eigen::Index j = 0; j < solver_.rank(); ++j) {
            y.row(j) = b.row(solver_.colsPermutation().indices()[j]);
            T pivot = 0;
            for (typename Solver::QRMatrixType::InnerIterator entry(solver_.matrixR(), j); entry; ++entry) {
                if (entry.row() == j) pivot = entry.value();
                if (entry.row() < j) y.row(j) -= entry.value() * y.row(entry.row());
            }
            y.row(j) /= pivot;
        }
        Dense<T> result;
        result = solver_.matrixQ() * y;
        return result;
    }

    /// SparseLU's `transpose` is not const.
    mutable Solver solver_;
};

/// The derivative is that of the exact solution, and not that of the steps toward it.
template <class Solver, class T = typename Solver::MatrixType::Scalar>
class IterativeFactors final : public SparseFactors<Solver> {
public:
    using Matrix = typename Solver::MatrixType;

    IterativeFactors(Matrix& given, double tolerance, long most_iterations) : SparseFactors<Solver>(given) {
        if (tolerance >= 0) solver_.setTolerance(static_cast<T>(tolerance));
        if (most_iterations >= 0) solver_.setMaxIterations(most_iterations);
        solver_.compute(this->matrix());
        info_ = solver_.info();
    }

    long info() const override { return info_; }
    long iterations() const override { return iterations_; }
    Answer answer() const override { return solver_.rows() == solver_.cols() ? Answer::Exact : Answer::Failed; }

    Dense<T> solve(const Dense<T>& b, const Dense<T>* guess) const override {
        Dense<T> x = guess ? *guess : Dense<T>::Zero(solver_.cols(), b.cols());
        info_ = Eigen::Success;
        for (Eigen::Index j = 0; j < b.cols(); ++j) {
            x.col(j) = solve_column(solver_, b.col(j), x.col(j));
            if (solver_.info() != Eigen::Success) info_ = solver_.info();
            iterations_ = static_cast<long>(solver_.iterations());
            has_stopped_short_ = has_stopped_short_ || !has_converged(solver_);
        }
        return x;
    }

    Dense<T> solve_again(const Dense<T>& b) const override {
        Dense<T> x;
        if (has_stopped_short_ || !solve_scaled(solver_, b, x)) x.setConstant(b.rows(), b.cols(), no_derivative<T>);
        return x;
    }

    Dense<T> solve_transposed(const Dense<T>& b) const override {
        if (has_stopped_short_) fail<std::domain_error>("an iterative solve has no derivative: it did not converge");
        Dense<T> y;
        if (!solve_scaled(transposed_solver(), b, y))
            fail<std::domain_error>("an iterative solve has no derivative: its transpose did not converge");
        return y;
    }

private:
    struct Transposed {
        Matrix matrix;
        Solver solver;
    };

    static DenseVector<T> solve_column(const Solver& solver, const DenseVector<T>& b, const DenseVector<T>& guess) {
        return solver.solveWithGuess(b, guess);
    }

    /// Eigen's default tolerance is one ulp, which a good solution can miss.
    static bool has_converged(const Solver& solver) {
        return solver.error() <= std::max(solver.tolerance(), 100 * std::numeric_limits<T>::epsilon());
    }

    /// The solvers square their residuals, and derivatives can be of any size. Returns whether all columns converged.
    static bool solve_scaled(const Solver& solver, const Dense<T>& b, Dense<T>& x) {
        x.setZero(b.rows(), b.cols());
        for (Eigen::Index j = 0; j < b.cols(); ++j) {
            if (is_zero(b.col(j))) continue;
            const T size = b.col(j).template lpNorm<Eigen::Infinity>();
            x.col(j) = size * solve_column(solver, b.col(j) / size, x.col(j));
            if (!has_converged(solver)) return false;
        }
        return true;
    }

    const Solver& transposed_solver() const {
        if (part_read_by<Solver>() != both_triangles) return solver_;
        if (!transposed_) {
            auto made = std::make_unique<Transposed>();
            made->matrix = this->matrix().transpose();
            made->solver.setTolerance(solver_.tolerance()).setMaxIterations(solver_.maxIterations());
            made->solver.compute(made->matrix);
            transposed_ = std::move(made);
        }
        return transposed_->solver;
    }

    Solver solver_;
    mutable std::unique_ptr<Transposed> transposed_;
    /// What the caller's last solve left, as a reverse solve may come before the caller asks.
    mutable long info_ = Eigen::Success;
    mutable long iterations_ = 0;
    mutable bool has_stopped_short_ = false;
};

}  // namespace detail

/// Factors a copy of a compressed matrix, for as long as the enclosing Rewind lasts. A negative setting means Eigen's
/// default. For SparseLU and SparseQR, `tolerance` is the pivot threshold.
template <class Solver, class Values, class Index>
const Factors<detail::ScalarOf<Values>>* factor_sparse(Arena& arena, const Values& values, long rows, long cols,
                                                       const Index* outer, const Index* inner, double tolerance,
                                                       [[maybe_unused]] long most_iterations) {
    using Matrix = typename Solver::MatrixType;
    using Stored = typename Matrix::StorageIndex;
    if (rows == 0 || cols == 0) return arena.make<detail::EmptyFactors<detail::ScalarOf<Values>>>(rows, cols);
    Matrix matrix(rows, cols);
    matrix.resizeNonZeros(values.size());
    for (Eigen::Index k = 0; k <= matrix.outerSize(); ++k) matrix.outerIndexPtr()[k] = static_cast<Stored>(outer[k]);
    for (Eigen::Index k = 0; k < values.size(); ++k) {
        matrix.innerIndexPtr()[k] = static_cast<Stored>(inner[k]);
        matrix.valuePtr()[k] = values(k, 0);
    }
    if constexpr (detail::offers<detail::Iterations, Solver>)
        return arena.make<detail::IterativeFactors<Solver>>(matrix, tolerance, most_iterations);
    else
        return arena.make<detail::DirectFactors<Solver>>(matrix, tolerance);
}

/// x = solver.solveWithGuess(b, guess). Its reverse is `solve_reverse`, as the solution does not depend on the guess.
template <class T, class Matrix, class Right, class Guess, class Solution>
void solve_from(const Factors<T>* factors, const Matrix& /*a*/, const Right& b, const Guess& guess, Solution&& x) {
    const detail::Dense<T> start = detail::to_read(guess);
    if (x.size() > 0) detail::to_write(x) = factors->solve(detail::to_read(b), &start);
}

}  // namespace adjoin
