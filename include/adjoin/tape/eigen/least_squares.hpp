// Eigen's QR classes on the tape. They factorise plain values, and a solve is one entry. Eigen's own leave out the
// reflection of a column that is zero below the diagonal, and lose its derivatives.
#pragma once

#include <Eigen/QR>
#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "entries.hpp"

namespace adjoin::active::in_eigen {

/// Which least-squares solution a solver gives if there are many: one that is zero outside some columns, or the
/// shortest.
enum class Choice : bool { Basic, Shortest };

/// Its inputs are A and B. It gives X B, or X^T B, for the solver's generalised inverse X of A. The rank is taken to
/// stay as it is, since the result jumps where it does not.
template <class Value, class Solver>
class LeastSquaresEntry : public Entry<Value> {
public:
    using Values = std::vector<Value>;

    LeastSquaresEntry(std::shared_ptr<const Solver> solver, Index columns, Choice choice, bool is_transposed)
        : solver_(std::move(solver)), columns_(columns), choice_(choice), is_transposed_(is_transposed) {}

    void forward() override {
        const auto [a, b] = operands();
        if (std::exchange(has_run_, true)) {
            const auto anew = std::make_shared<Solver>(*solver_);
            anew->compute(Factored(a.template cast<Stored>()));
            solver_ = anew;
        }
        this->y = listed<Value>(apply(b, is_transposed_));
    }

    void reverse(const Values& d_y, Values& d_x) override {
        const auto [a, b] = operands();
        const Index height = is_transposed_ ? a.rows() : a.cols();
        const Dense<Value> result = Reader<Value>(this->y).take(height, columns_);
        const Dense<Value> weight = Reader<Value>(d_y).take(height, columns_);
        const Dense<Value> d_b = apply(weight, !is_transposed_);
        d_x = listed<Value>(is_transposed_ ? gradient(a, weight, d_b, b, result) : gradient(a, b, result, weight, d_b));
        append(d_x, d_b);
    }

private:
    using Factored = typename Solver::MatrixType;
    using Stored = typename Factored::Scalar;

    std::pair<Dense<Value>, Dense<Value>> operands() const {
        Reader<Value> given(this->x);
        Dense<Value> a = given.take(solver_->rows(), solver_->cols());
        return {std::move(a), given.take(is_transposed_ ? solver_->cols() : solver_->rows(), columns_)};
    }

    Dense<Value> apply(const Dense<Value>& b, bool transposes) const {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): only a cast to the same type is a reference.
        const Factored given = b.template cast<Stored>();
        const Factored result =
            transposes ? Factored(solver_->transpose().solve(given)) : Factored(solver_->solve(given));
        return result.template cast<Value>();
    }

    /// Of trace(W^T X B) by A, given X B and X^T W.
    Dense<Value> gradient(const Dense<Value>& a, const Dense<Value>& b, const Dense<Value>& solution,
                          const Dense<Value>& w, const Dense<Value>& pulled) const {
        const auto outer = [](const Dense<Value>& u, const Dense<Value>& v) -> Dense<Value> {
            return u * Dense<Value>(v.transpose());
        };
        const Dense<Value> fitted = a * solution;
        Dense<Value> d_a = outer(b - fitted, apply(pulled, false)) - outer(pulled, solution);
        if (choice_ == Choice::Shortest) {
            const Dense<Value> reached = Dense<Value>(a.transpose()) * pulled;
            d_a += outer(apply(solution, true), w - reached);
        }
        return d_a;
    }

    std::shared_ptr<const Solver> solver_;
    Index columns_;
    Choice choice_;
    bool is_transposed_, has_run_ = false;
};

template <class Scalar, class Solver>
Dense<Scalar> least_squares(const std::shared_ptr<Solver>& solver, const Dense<Scalar>& a, const Dense<Scalar>& b,
                            Choice choice, bool is_transposed) {
    if constexpr (is_on_graph<Scalar>) {
        return GraphRules<Scalar>::least_squares(solver, a, b, choice, is_transposed);
    } else {
        using Value = ValueOf<Scalar>;
        std::unique_ptr<Entry<Value>> entry =
            std::make_unique<LeastSquaresEntry<Value, Solver>>(solver, b.cols(), choice, is_transposed);
        std::vector<Scalar> inputs = listed<Scalar>(a);
        append(inputs, b);
        run_entry(*entry, inputs);
        const std::vector<Scalar> outputs = record_entry<Scalar>(std::move(entry));
        return Reader<Scalar>(outputs).take(is_transposed ? a.rows() : a.cols(), b.cols());
    }
}

/// The interface of Eigen's class `Method`. A member that the plain class lacks does not compile.
template <template <class> class Method, class Matrix, Choice choice = Choice::Basic>
class Qr : public Eigen::SolverBase<Method<Matrix>> {
    using Self = Method<Matrix>;

public:
    using MatrixType = Matrix;
    using PlainObject = Matrix;
    using Scalar = typename Matrix::Scalar;
    using RealScalar = Scalar;
    using StorageIndex = int;
    using HCoeffsType = typename Eigen::internal::plain_diag_type<Matrix>::type;
    using PermutationType = Eigen::PermutationMatrix<Matrix::ColsAtCompileTime, Matrix::MaxColsAtCompileTime>;

    Qr() = default;
    Qr(Index /*rows*/, Index /*columns*/) {}
    template <class Given>
    explicit Qr(const Eigen::EigenBase<Given>& matrix) {
        factorize(matrix.derived());
    }

    template <class Given>
    Self& compute(const Eigen::EigenBase<Given>& matrix) {
        factorize(matrix.derived());
        return this->derived();
    }

    Index rows() const { return matrix_.rows(); }
    Index cols() const { return matrix_.cols(); }
    Index rank() const { return solver_->rank(); }
    Index nonzeroPivots() const { return solver_->nonzeroPivots(); }
    Index dimensionOfKernel() const { return solver_->dimensionOfKernel(); }
    bool isInjective() const { return solver_->isInjective(); }
    bool isSurjective() const { return solver_->isSurjective(); }
    bool isInvertible() const { return solver_->isInvertible(); }
    Eigen::ComputationInfo info() const { return solver_->info(); }
    PermutationType colsPermutation() const { return solver_->colsPermutation(); }
    Scalar threshold() const { return solver_->threshold(); }
    Self& setThreshold(const Scalar& limit) { return use_threshold(plain(limit), true); }
    Self& setThreshold(Eigen::Default_t limit) { return use_threshold(limit, false); }

    Dense<Scalar> pseudoInverse() const { return apply(Dense<Scalar>::Identity(rows(), rows()), false); }
    Matrix inverse() const { return pseudoInverse(); }
    Scalar absDeterminant() const { return active::abs(matrix_.partialPivLu().determinant()); }
    Scalar logAbsDeterminant() const {
        return matrix_.partialPivLu().matrixLU().diagonal().cwiseAbs().array().log().sum();
    }

    template <class Given, class Result>
    void _solve_impl(const Given& b, Result& x) const {
        x = apply(b, false);
    }
    template <bool conjugates, class Given, class Result>
    void _solve_impl_transposed(const Given& b, Result& x) const {
        x = apply(b, true);
    }
    template <bool is_transposed, class Given>
    void _check_solve_assertion([[maybe_unused]] const Given& b) const {
        eigen_assert(b.rows() == (is_transposed ? cols() : rows()));
    }

protected:
    struct Factors {
        Matrix packed;
        HCoeffsType coefficients;
    };

    /// They are recorded when they are first asked for, by statements.
    template <class Permutation>
    const Factors& factors(const Permutation& columns) const {
        if (factors_) return *factors_;
        Dense<Scalar> a = matrix_ * columns;
        HCoeffsType coefficients(std::min(rows(), cols()));
        std::vector<Scalar> workspace(static_cast<std::size_t>(cols()));
        for (Index k = 0; k < coefficients.size(); ++k) {
            const Index below = rows() - k - 1;
            bool varies = false;
            for (Index i = k + 1; i < rows(); ++i) varies = varies || a(i, k).is_active();
            Scalar diagonal = 0;
            a.col(k).tail(below + 1).makeHouseholderInPlace(coefficients(k), diagonal);
            // The least change of such a column flips signs in Q and R.
            if (varies && coefficients(k) == 0)
                no_derivative("the QR factors of a matrix with a column that needs no reflection");
            a(k, k) = diagonal;
            a.bottomRightCorner(below + 1, cols() - k - 1)
                .applyHouseholderOnTheLeft(a.col(k).tail(below), coefficients(k), workspace.data());
        }
        return factors_.emplace(Factors{a, coefficients});
    }

private:
    using Solver = Method<Dense<Plain<Scalar>>>;

    template <class Given>
    void factorize(const Given& matrix) {
        matrix_ = matrix;
        factors_.reset();
        own_solver().compute(values_of<typename Solver::MatrixType>(matrix_, rows(), cols()));
    }

    /// Entries and copies keep the one that they have.
    Solver& own_solver() {
        if (solver_.use_count() > 1) solver_ = std::make_shared<Solver>(*solver_);
        return *solver_;
    }

    template <class Limit>
    Self& use_threshold(Limit limit, bool is_given) {
        own_solver().setThreshold(limit);
        has_threshold_ = is_given;
        return this->derived();
    }

    Dense<Scalar> apply(const Dense<Scalar>& b, bool is_transposed) const {
        if constexpr (choice == Choice::Shortest) {
            if (has_threshold_ && rank() < std::min(rows(), cols()))
                no_derivative("a complete orthogonal decomposition that a threshold has cut short");
        }
        return least_squares(solver_, matrix_, b, choice, is_transposed);
    }

    Dense<Scalar> matrix_;
    std::shared_ptr<Solver> solver_ = std::make_shared<Solver>();
    bool has_threshold_ = false;
    mutable std::optional<Factors> factors_;
};

/// For the classes that give out Q and R.
template <template <class> class Method, class Matrix, bool pivots>
class QrWithFactors : public Qr<Method, Matrix> {
public:
    using Qr<Method, Matrix>::Qr;
    using typename Qr<Method, Matrix>::HCoeffsType;
    using HouseholderSequenceType = Eigen::HouseholderSequence<Matrix, HCoeffsType>;

    const Matrix& matrixQR() const { return own_factors().packed; }
    const Matrix& matrixR() const { return matrixQR(); }
    const HCoeffsType& hCoeffs() const { return own_factors().coefficients; }
    HouseholderSequenceType householderQ() const { return HouseholderSequenceType(matrixQR(), hCoeffs()); }
    HouseholderSequenceType matrixQ() const { return householderQ(); }

private:
    const auto& own_factors() const {
        typename Qr<Method, Matrix>::PermutationType columns;
        if constexpr (pivots)
            columns = this->colsPermutation();
        else
            columns.setIdentity(this->cols());
        return this->factors(columns);
    }
};

}  // namespace adjoin::active::in_eigen

namespace Eigen {

#define ADJOIN_QR(Method, Rule, setting)                                                                              \
    template <ADJOIN_MATRIX_PARAMETERS>                                                                               \
    class Method<ADJOIN_TAPED_MATRIX> : public adjoin::active::in_eigen::Rule<Method, ADJOIN_TAPED_MATRIX, setting> { \
        using Interface = adjoin::active::in_eigen::Rule<Eigen::Method, ADJOIN_TAPED_MATRIX, setting>;                \
                                                                                                                      \
    public:                                                                                                           \
        using Interface::Interface;                                                                                   \
    };
ADJOIN_QR(HouseholderQR, QrWithFactors, false)
ADJOIN_QR(ColPivHouseholderQR, QrWithFactors, true)
ADJOIN_QR(FullPivHouseholderQR, Qr, adjoin::active::in_eigen::Choice::Basic)
ADJOIN_QR(CompleteOrthogonalDecomposition, Qr, adjoin::active::in_eigen::Choice::Shortest)
#undef ADJOIN_QR

}  // namespace Eigen
