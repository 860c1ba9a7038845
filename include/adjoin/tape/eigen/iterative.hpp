// `ConjugateGradient` and `BiCGSTAB` on the tape. They iterate on plain values, and the derivative is that of the
// solution: the iterations stop when the values have converged, whatever their derivatives have done.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>
#include <vector>

#include "../solve.hpp"
#include "substitution.hpp"

// A program that has no sparse matrix need not parse them.
namespace Eigen {
template <class Derived>
class IterativeSolverBase;
template <class Matrix, int half, class Preconditioner>
class ConjugateGradient;
template <class Matrix, class Preconditioner>
class BiCGSTAB;
template <class Scalar, class StorageIndex>
class Triplet;
template <class Scalar>
class DiagonalPreconditioner;
class IdentityPreconditioner;
template <class Scalar, class StorageIndex>
class IncompleteLUT;
template <class Scalar, int half, class Ordering>
class IncompleteCholesky;
}  // namespace Eigen

namespace adjoin::active::in_eigen {

/// The preconditioner for plain values. Any will do for one that is not Eigen's, as it does not change the solution.
template <class Given, class T>
struct PlainPreconditioner {
    using Type = Eigen::DiagonalPreconditioner<T>;
};
template <class T>
struct PlainPreconditioner<Eigen::IdentityPreconditioner, T> {
    using Type = Eigen::IdentityPreconditioner;
};
template <class Scalar, class Place, class T>
struct PlainPreconditioner<Eigen::IncompleteLUT<Scalar, Place>, T> {
    using Type = Eigen::IncompleteLUT<T, Place>;
};
template <class Scalar, int half, class Ordering, class T>
struct PlainPreconditioner<Eigen::IncompleteCholesky<Scalar, half, Ordering>, T> {
    using Type = Eigen::IncompleteCholesky<T, half, Ordering>;
};

template <class T>
using PlainSparse = Eigen::SparseMatrix<T, Eigen::ColMajor, int>;

/// What one solve is given, and what comes of it.
template <class T>
struct Iterations {
    Eigen::Matrix<T, Eigen::Dynamic, 1> guess;
    T tolerance = 0, error = 0;
    Index most = 0, count = 0;
    Eigen::ComputationInfo info = Eigen::Success;

    /// A tolerance near the rounding error is often missed by a solution that is as good as any.
    bool has_converged() const { return error <= std::max(tolerance, std::sqrt(std::numeric_limits<T>::epsilon())); }
};

/// A matrix of plain values, as `adjoin::solve` wants it.
template <class Solver, class T = typename Solver::Scalar>
class IteratedSystem {
public:
    using Values = std::vector<double>;

    IteratedSystem(const Places& places, const Values& values, std::shared_ptr<Iterations<T>> iterations)
        : matrix_(iterations->guess.size(), iterations->guess.size()), iterations_(std::move(iterations)) {
        std::vector<Eigen::Triplet<T, int>> entries;
        for (std::size_t k = 0; k < places.size(); ++k)
            entries.emplace_back(static_cast<int>(places[k].first), static_cast<int>(places[k].second),
                                 static_cast<T>(values[k]));
        matrix_.setFromTriplets(entries.begin(), entries.end());
    }

    Values solve(const Values& b) { return iterate(matrix_, b, *iterations_); }

    Values solve_tangent(const Values& b) { return solve_derivative(matrix_, b); }
    Values solve_transposed(const Values& b) { return solve_derivative(matrix_.transpose(), b); }

    [[noreturn]] static void has_not_converged() { no_derivative("an iterative solve that has not converged"); }

private:
    using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;

    Values solve_derivative(const PlainSparse<T>& matrix, const Values& b) {
        constexpr Index patience = 10;
        Iterations<T> own = *iterations_;
        own.guess.setZero();
        own.most = std::max(own.most, patience * matrix.rows());
        Values solution = iterate(matrix, b, own);
        if (!iterations_->has_converged() || !own.has_converged()) has_not_converged();
        return solution;
    }

    static Values iterate(const PlainSparse<T>& matrix, const Values& b, Iterations<T>& iterations) {
        Solver solver(matrix);
        solver.setTolerance(iterations.tolerance).setMaxIterations(iterations.most);
        const auto given = values_of<Vector>(Strided<const double>{b.data(), 1, 0}, matrix.rows(), 1);
        const Vector solution = solver.solveWithGuess(given, iterations.guess);
        iterations.count = solver.iterations();
        iterations.error = solver.error();
        iterations.info = solver.info();
        return listed<double>(solution);
    }

    PlainSparse<T> matrix_;
    std::shared_ptr<Iterations<T>> iterations_;
};

/// How a solver makes the matrix of its system from the stored one.
enum class Reading : std::uint8_t { AsStored, Transposed, LowerHalf, UpperHalf };

template <class Self, class Solver, Reading reading>
class Iterative : public Eigen::IterativeSolverBase<Self> {
    using Interface = Eigen::IterativeSolverBase<Self>;

public:
    using Interface::Interface;
    using typename Interface::Scalar;

    template <class Given, class Result>
    void _solve_vector_with_guess_impl(const Given& b, Result& x) const {
        using T = typename Solver::Scalar;
        const auto iterations = std::make_shared<Iterations<T>>();
        iterations->guess = values_of<decltype(iterations->guess)>(x, x.rows(), 1);
        iterations->tolerance = plain(this->tolerance());
        iterations->most = this->maxIterations();
        Places places;
        const std::vector<Scalar> entries = list_entries(places);
        const auto factorize = [places, iterations](const std::vector<double>& values) {
            return IteratedSystem<Solver>(places, values, iterations);
        };
        std::vector<Scalar> solution = listed<Scalar>(Dense<Scalar>(b));
        if constexpr (is_on_graph<Scalar>)
            solution = GraphRules<Scalar>::solve(places, entries, solution, factorize);
        else
            solution = active::solve(places, entries, solution, factorize);
        for (Index i = 0; !iterations->has_converged() && i < x.rows(); ++i)
            if (x(i, 0).is_active()) IteratedSystem<Solver>::has_not_converged();
        Reader<Scalar>(solution).fill(x, x.rows(), 1);
        this->m_iterations = iterations->count;
        this->m_error = iterations->error;
        this->m_info = iterations->info;
    }

private:
    std::vector<Scalar> list_entries(Places& places) const {
        std::vector<Scalar> entries;
        const auto add = [&](Index row, Index column, const Scalar& value) {
            places.emplace_back(row, column);
            entries.push_back(value);
        };
        for (Index outer = 0; outer < this->matrix().outerSize(); ++outer) {
            for (Eigen::InnerIterator<typename Interface::ActualMatrixType> entry(this->matrix(), outer); entry;
                 ++entry) {
                const Index row = entry.row();
                const Index column = entry.col();
                const bool is_mirrored =
                    (reading == Reading::LowerHalf && row > column) || (reading == Reading::UpperHalf && row < column);
                if (reading == Reading::AsStored || is_mirrored || row == column) add(row, column, entry.value());
                if (row != column && (reading == Reading::Transposed || is_mirrored)) add(column, row, entry.value());
            }
        }
        return entries;
    }
};

/// With both halves, Eigen multiplies by rows, whichever way they are stored.
template <class Matrix, int half, class Preconditioner, class T = Plain<typename Matrix::Scalar>>
using Conjugate = Iterative<Eigen::ConjugateGradient<Matrix, half, Preconditioner>,
                            Eigen::ConjugateGradient<PlainSparse<T>, Eigen::Lower | Eigen::Upper,
                                                     typename PlainPreconditioner<Preconditioner, T>::Type>,
                            half == Eigen::Lower   ? Reading::LowerHalf
                            : half == Eigen::Upper ? Reading::UpperHalf
                            : Matrix::IsRowMajor   ? Reading::AsStored
                                                   : Reading::Transposed>;

template <class Matrix, class Preconditioner, class T = Plain<typename Matrix::Scalar>>
using Stabilized = Iterative<Eigen::BiCGSTAB<Matrix, Preconditioner>,
                             Eigen::BiCGSTAB<PlainSparse<T>, typename PlainPreconditioner<Preconditioner, T>::Type>,
                             Reading::AsStored>;

}  // namespace adjoin::active::in_eigen

namespace Eigen {

#define ADJOIN_SPARSE_PARAMETERS ADJOIN_TAPED_PARAMETERS, int layout, class Place
#define ADJOIN_TAPED_SPARSE SparseMatrix<ADJOIN_TAPED, layout, Place>
#define ADJOIN_INHERIT(Rule, ...)                                  \
public                                                             \
    adjoin::active::in_eigen::Rule<__VA_ARGS__> {                  \
        using Rules = adjoin::active::in_eigen::Rule<__VA_ARGS__>; \
                                                                   \
    public:                                                        \
        using Rules::Rules;                                        \
    }

// clang-format off
template <ADJOIN_SPARSE_PARAMETERS, int half, class Helper>
class ConjugateGradient<ADJOIN_TAPED_SPARSE, half, Helper> : ADJOIN_INHERIT(Conjugate, ADJOIN_TAPED_SPARSE, half, Helper);
template <ADJOIN_MATRIX_PARAMETERS, int half, class Helper>
class ConjugateGradient<ADJOIN_TAPED_MATRIX, half, Helper> : ADJOIN_INHERIT(Conjugate, ADJOIN_TAPED_MATRIX, half, Helper);
template <ADJOIN_SPARSE_PARAMETERS, class Helper>
class BiCGSTAB<ADJOIN_TAPED_SPARSE, Helper> : ADJOIN_INHERIT(Stabilized, ADJOIN_TAPED_SPARSE, Helper);
template <ADJOIN_MATRIX_PARAMETERS, class Helper>
class BiCGSTAB<ADJOIN_TAPED_MATRIX, Helper> : ADJOIN_INHERIT(Stabilized, ADJOIN_TAPED_MATRIX, Helper);
// clang-format on

#undef ADJOIN_INHERIT
#undef ADJOIN_TAPED_SPARSE
#undef ADJOIN_SPARSE_PARAMETERS

}  // namespace Eigen
