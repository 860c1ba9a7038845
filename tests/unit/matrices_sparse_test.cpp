#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>
#include <Eigen/SparseQR>
#include <adjoin/matrices/sparse.hpp>

#include "matrices_solves.h"

namespace adjoin::testing {
namespace {

using Sparse = Eigen::SparseMatrix<double>;
using SparseRows = Eigen::SparseMatrix<double, Eigen::RowMajor, long>;
using Llt = Eigen::SimplicialLLT<Sparse>;
using UpperLdlt = Eigen::SimplicialLDLT<Sparse, Eigen::Upper>;
using Lu = Eigen::SparseLU<Sparse>;
using Qr = Eigen::SparseQR<Sparse, Eigen::COLAMDOrdering<int>>;
using Gradients = Eigen::ConjugateGradient<SparseRows>;
using FullGradients = Eigen::ConjugateGradient<Sparse, Eigen::Lower | Eigen::Upper>;
using Stabilised = Eigen::BiCGSTAB<SparseRows>;

/// Neither the pattern nor the values are symmetric.
MatrixXd gappy(Index rows, Index cols) {
    const MatrixXd full = regular(rows, cols, 1);
    return (full.array().abs() < 0.5).select(0, full);
}

struct Problem {
    Factor factor;
    MatrixXd values;
};

template <class Solver>
Problem by(const MatrixXd& dense, long most_iterations = 200) {
    const typename Solver::MatrixType a = dense.sparseView();
    return {[a, most_iterations](Arena& arena, const MatrixXd& values) {
                return factor_sparse<Solver>(arena, values, a.rows(), a.cols(), a.outerIndexPtr(), a.innerIndexPtr(),
                                             -1, most_iterations);
            },
            column(a.valuePtr(), a.nonZeros())};
}

void check(const Problem& problem, const MatrixXd& meant) {
    const MatrixXd b = noise(meant.rows(), 2, 2);
    const MatrixXd residual = meant * solution(problem.factor, problem.values, b, meant.cols()) - b;
    EXPECT_TRUE(is_close(meant.transpose() * residual, MatrixXd::Zero(meant.cols(), 2), 1e-11));
    check_solve(problem.factor, problem.values, b, meant.cols());
    check_solve(problem.factor, problem.values, MatrixXd::Zero(meant.rows(), 1), meant.cols());
}

TEST(SparseSolve, SymmetricSolversReadOneTriangle) {
    const MatrixXd a = gappy(6, 6);
    check(by<Llt>(a), a.selfadjointView<Eigen::Lower>());
    check(by<UpperLdlt>(a), a.selfadjointView<Eigen::Upper>());
    check(by<Gradients>(a), a.selfadjointView<Eigen::Lower>());
}

TEST(SparseSolve, ConjugateGradientsMayReadBoth) {
    const MatrixXd a = gappy(6, 6).selfadjointView<Eigen::Lower>();
    check(by<FullGradients>(a), a);
}

TEST(SparseSolve, MatchesDifferencesForSquareSystems) {
    const MatrixXd a = gappy(7, 7);
    const MatrixXd shuffled = a.colwise().reverse();
    check(by<Lu>(shuffled), shuffled);
    check(by<Qr>(shuffled), shuffled);
    check(by<Stabilised>(a), a);
}

TEST(SparseSolve, MatchesDifferencesForTallAndWideSystems) {
    check(by<Qr>(gappy(7, 4)), gappy(7, 4));
    check(by<Qr>(gappy(4, 6)), gappy(4, 6));
}

TEST(SparseSolve, ThrowsWithoutRankOrConvergence) {
    const MatrixXd singular = MatrixXd::Ones(6, 6);
    for (const Problem& problem :
         {by<Qr>(singular), by<Llt>(singular), by<Gradients>(gappy(6, 6), 1), by<Stabilised>(gappy(6, 6), 1)})
        check_no_derivative(problem.factor, problem.values, noise(6, 1, 2), 6);
    const Problem deficient = by<Qr>(singular);
    check_solve(deficient.factor, deficient.values, noise(6, 1, 2), 6, false);
}

TEST(SparseSolve, ThrowsIfOnlyTheTransposeFailsToConverge) {
    const Problem problem = by<Gradients>(gappy(6, 6), 1);
    check_no_derivative(problem.factor, problem.values, MatrixXd::Zero(6, 1), 6);
}

TEST(SparseSolve, HasADerivativeWhenTheGuessIsAlreadyRight) {
    const Problem problem = by<Gradients>(4 * MatrixXd::Identity(3, 3));
    const MatrixXd guess = noise(3, 1, 2);
    const MatrixXd b = 4 * guess;
    constexpr double tiny = 1e-200;
    Arena arena;
    const Factors<double>* factors = problem.factor(arena, problem.values);
    MatrixXd x(3, 1);
    solve_from(factors, problem.values, b, guess, x);
    MatrixXd d_a = zeros_like(problem.values);
    solve_reverse(factors, d_a, b, passive(b), x, MatrixXd(MatrixXd::Constant(3, 1, tiny)));
    EXPECT_EQ(factors->iterations(), 0);
    EXPECT_EQ(factors->info(), Eigen::Success);
    EXPECT_TRUE(is_close(d_a / tiny, -guess / 4));
}

}  // namespace
}  // namespace adjoin::testing
