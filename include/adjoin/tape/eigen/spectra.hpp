// The symmetric eigenproblem and the singular value decomposition, each as one entry. Eigen's iterations stop when the
// values have converged, which for a diagonal matrix is before any derivative has moved.
#pragma once

#include <Eigen/Eigenvalues>
#include <Eigen/SVD>
#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "../../matrices/spectral.hpp"
#include "least_squares.hpp"

namespace adjoin::active::in_eigen {

/// Reads the lower triangle, which may be where the vectors go.
template <bool is_direct, class Matrix, class Spectrum, class Vectors>
Eigen::ComputationInfo record_symmetric_eigen(const Matrix& matrix, Spectrum& spectrum, Vectors& vectors) {
    using Scalar = typename Matrix::Scalar;
    using T = Plain<Scalar>;
    using Values = std::vector<ValueOf<Scalar>>;
    // The signs of the vectors depend on whether the size is fixed.
    using Solver = Eigen::SelfAdjointEigenSolver<
        Eigen::Matrix<T, Matrix::RowsAtCompileTime, Matrix::ColsAtCompileTime, Matrix::Options,
                      Matrix::MaxRowsAtCompileTime, Matrix::MaxColsAtCompileTime>>;
    const Index order = matrix.rows();
    const auto info = std::make_shared<Eigen::ComputationInfo>();
    const auto forward = [order, info](const Values& x) {
        Dense<T> values(order, 1);
        Dense<T> basis(order, order);
        *info = static_cast<Eigen::ComputationInfo>(
            symmetric_eigen<Solver, is_direct>(Reader<T, ValueOf<Scalar>>(x).take_lower(order), values, basis));
        Values y = listed<ValueOf<Scalar>>(values);
        append(y, basis);
        return y;
    };
    [[maybe_unused]] const auto reverse = [order](const Values& /*x*/, const Values& y, const Values& d_y,
                                                  Values& d_x) {
        Reader<T, ValueOf<Scalar>> results(y);
        Reader<T, ValueOf<Scalar>> seeds(d_y);
        const Dense<T> values = results.take(order, 1);
        Dense<T> d_values = seeds.take(order, 1);
        Dense<T> d_basis = seeds.take(order, order);
        Dense<T> d_matrix = Dense<T>::Zero(order, order);
        symmetric_eigen_reverse(d_matrix, values, d_values, results.take(order, order), d_basis);
        d_x.clear();
        append_lower(d_x, d_matrix, order);
    };
    std::vector<Scalar> inputs;
    append_lower(inputs, matrix, order);
    std::vector<Scalar> outputs;
    if constexpr (is_on_graph<Scalar>)
        outputs = GraphRules<Scalar>::symmetric_eigen(inputs, forward, order);
    else
        outputs = external(inputs, forward, reverse);
    Reader<Scalar> results(outputs);
    results.fill(spectrum, order, 1);
    results.fill(vectors, order, order);
    return *info;
}

/// The first step of `SelfAdjointEigenSolver`. It leaves a diagonal matrix, and so nothing for the others to do.
struct Diagonalization {
    template <class Matrix, class Diagonal, class Subdiagonal, class Workspace>
    static void run(Matrix& matrix, Diagonal& diagonal, Subdiagonal& subdiagonal, Workspace& /*workspace*/,
                    bool /*wants_vectors*/) {
        using Scalar = typename Matrix::Scalar;
        // Eigen finds that it does not converge on NaN, and says so.
        const bool has_failed = record_symmetric_eigen<false>(matrix, diagonal, matrix) != Eigen::Success;
        subdiagonal.setConstant(has_failed ? std::numeric_limits<Scalar>::quiet_NaN() : Scalar(0));
    }
};

/// The interface of `JacobiSVD` and `BDCSVD`. `Solver` is the same for plain values.
template <class Self, class Solver>
class Svd : public Eigen::SVDBase<Self> {
    using Interface = Eigen::SVDBase<Self>;

public:
    using typename Interface::MatrixType;
    using typename Interface::Scalar;

    Svd() = default;
    Svd(Index rows, Index columns, unsigned options = 0) { this->allocate(rows, columns, options); }
    explicit Svd(const MatrixType& matrix, unsigned options = 0) { decompose(matrix, options); }

    Self& compute(const MatrixType& matrix) { return compute(matrix, this->m_computationOptions); }
    Self& compute(const MatrixType& matrix, unsigned options) {
        decompose(matrix, options);
        return this->derived();
    }

    // A solve has a derivative even where the vectors have none, unless a threshold has cut it short.
    template <class Given>
    Eigen::Solve<Self, Given> solve(const Eigen::MatrixBase<Given>& b) const {
        this->template _check_solve_assertion<false>(b);
        return {this->derived(), b.derived()};
    }
    template <class Given, class Result>
    void _solve_impl(const Given& b, Result& x) const {
        if (this->rank() != solver_->rank()) return Interface::_solve_impl(b, x);
        x = least_squares<Scalar>(solver_, matrix_, b, Choice::Shortest, false);
    }

private:
    using T = Plain<Scalar>;
    using Value = ValueOf<Scalar>;
    using Values = std::vector<Value>;

    void decompose(const MatrixType& matrix, unsigned options) {
        this->allocate(matrix.rows(), matrix.cols(), options);
        matrix_ = matrix;
        const Index size = this->m_diagSize;
        solver_ = std::make_shared<Solver>(values_of<Dense<T>>(matrix, matrix.rows(), matrix.cols()),
                                           detail::svd_options<Solver>(this->m_computeFullU, this->m_computeFullV));
        this->m_isInitialized = true;
        this->m_info = solver_->info();
        if (this->m_info == Eigen::InvalidInput) return;
        this->m_nonzeroSingularValues = solver_->nonzeroSingularValues();

        std::vector<Scalar> outputs;
        if constexpr (is_on_graph<Scalar>)
            outputs = GraphRules<Scalar>::singular_values(matrix, *solver_);
        else
            outputs = record();
        Reader<Scalar> results(outputs);
        results.fill(this->m_singularValues, size, 1);
        const Dense<Scalar> u = results.take(matrix.rows(), solver_->matrixU().cols());
        const Dense<Scalar> v = results.take(matrix.cols(), solver_->matrixV().cols());
        if (this->computeU()) this->m_matrixU = u.leftCols(this->m_matrixU.cols());
        if (this->computeV()) this->m_matrixV = v.leftCols(this->m_matrixV.cols());
    }

    std::vector<Scalar> record() const {
        const Index rows = matrix_.rows();
        const Index columns = matrix_.cols();
        const auto forward = [rows, columns, known = solver_, has_run = false](const Values& x) mutable {
            if (std::exchange(has_run, true)) {
                known = std::make_shared<Solver>(*known);
                known->compute(Reader<T, Value>(x).take(rows, columns));
            }
            Values y = listed<Value>(known->singularValues());
            append(y, known->matrixU());
            append(y, known->matrixV());
            return y;
        };
        const auto reverse = [rows, columns, left = solver_->matrixU().cols(), right = solver_->matrixV().cols()](
                                 const Values& /*x*/, const Values& y, const Values& d_y, Values& d_x) {
            const auto split = [&](const Values& all) {
                Reader<T, Value> parts(all);
                return std::array<Dense<T>, 3>{parts.take(std::min(rows, columns), 1), parts.take(rows, left),
                                               parts.take(columns, right)};
            };
            const auto results = split(y);
            auto seeds = split(d_y);
            Dense<T> d_matrix = Dense<T>::Zero(rows, columns);
            singular_values_reverse(d_matrix, results[0], seeds[0], results[1], seeds[1], results[2], seeds[2]);
            d_x = listed<Value>(d_matrix);
        };
        return external(listed<Scalar>(matrix_), forward, reverse);
    }

    Dense<Scalar> matrix_;
    std::shared_ptr<Solver> solver_;
};

}  // namespace adjoin::active::in_eigen

namespace Eigen {
namespace internal {

// Eigen has forms of its own for some sizes, and each needs one here that is more special.
template <ADJOIN_MATRIX_PARAMETERS, int order>
struct tridiagonalization_inplace_selector<ADJOIN_TAPED_MATRIX, order, false>
    : adjoin::active::in_eigen::Diagonalization {};
template <ADJOIN_MATRIX_PARAMETERS>
struct tridiagonalization_inplace_selector<ADJOIN_TAPED_MATRIX, 1, false> : adjoin::active::in_eigen::Diagonalization {
};
template <ADJOIN_MATRIX_PARAMETERS>
struct tridiagonalization_inplace_selector<ADJOIN_TAPED_MATRIX, 3, false> : adjoin::active::in_eigen::Diagonalization {
};

// Only this very class is a friend of the solver.
#define ADJOIN_DIRECT(order)                                                                                       \
    template <ADJOIN_MATRIX_PARAMETERS>                                                                            \
    struct direct_selfadjoint_eigenvalues<SelfAdjointEigenSolver<ADJOIN_TAPED_MATRIX>, order, false> {             \
        static void run(SelfAdjointEigenSolver<ADJOIN_TAPED_MATRIX>& solver, const ADJOIN_TAPED_MATRIX& matrix,    \
                        int options) {                                                                             \
            solver.m_info =                                                                                        \
                adjoin::active::in_eigen::record_symmetric_eigen<true>(matrix, solver.m_eivalues, solver.m_eivec); \
            solver.m_isInitialized = true;                                                                         \
            solver.m_eigenvectorsOk = (options & ComputeEigenvectors) != 0;                                        \
        }                                                                                                          \
    };
ADJOIN_DIRECT(2)
ADJOIN_DIRECT(3)
#undef ADJOIN_DIRECT

}  // namespace internal

template <ADJOIN_MATRIX_PARAMETERS, int preconditioner>
class JacobiSVD<ADJOIN_TAPED_MATRIX, preconditioner>
    : public adjoin::active::in_eigen::Svd<JacobiSVD<ADJOIN_TAPED_MATRIX, preconditioner>,
                                           JacobiSVD<adjoin::active::in_eigen::Dense<Stored>, preconditioner>> {
    using Rules =
        adjoin::active::in_eigen::Svd<JacobiSVD, JacobiSVD<adjoin::active::in_eigen::Dense<Stored>, preconditioner>>;

public:
    using Rules::Rules;
};

template <ADJOIN_MATRIX_PARAMETERS>
class BDCSVD<ADJOIN_TAPED_MATRIX>
    : public adjoin::active::in_eigen::Svd<BDCSVD<ADJOIN_TAPED_MATRIX>,
                                           BDCSVD<adjoin::active::in_eigen::Dense<Stored>>> {
    using Rules = adjoin::active::in_eigen::Svd<BDCSVD, BDCSVD<adjoin::active::in_eigen::Dense<Stored>>>;

public:
    using Rules::Rules;
};

}  // namespace Eigen
