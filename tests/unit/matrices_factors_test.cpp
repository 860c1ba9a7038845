#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <Eigen/QR>
#include <Eigen/SVD>
#include <adjoin/matrices/factors.hpp>
#include <adjoin/matrices/tangents/determinants.hpp>

#include "matrices_solves.h"

namespace adjoin::testing {
namespace {

using Lu = Eigen::PartialPivLU<MatrixXd>;
using FullLu = Eigen::FullPivLU<MatrixXd>;
using Ldlt = Eigen::LDLT<MatrixXd>;
using UpperLdlt = Eigen::LDLT<Eigen::Matrix3d, Eigen::Upper>;
using Qr = Eigen::HouseholderQR<MatrixXd>;
using PivotedQr = Eigen::ColPivHouseholderQR<MatrixXd>;
using FullQr = Eigen::FullPivHouseholderQR<MatrixXd>;
using Complete = Eigen::CompleteOrthogonalDecomposition<MatrixXd>;
using Svd = Eigen::JacobiSVD<MatrixXd>;

template <class Solver>
const Factors<double>* by(Arena& arena, const MatrixXd& a) {
    return factor<Solver>(arena, a, -1);
}

/// Needs pivoting.
MatrixXd shuffled(Index rows, Index cols) { return regular(rows, cols, 1).colwise().reverse(); }

MatrixXd with_zero_column(MatrixXd a) {
    a.col(1).setZero();
    return a;
}

TEST(DenseSolve, SolvesTheSystem) {
    const MatrixXd a = shuffled(4, 4);
    const MatrixXd b = noise(4, 2, 2);
    for (const Factor factor : {by<Lu>, by<FullLu>, by<Qr>, by<PivotedQr>, by<FullQr>, by<Complete>, by<Svd>}) {
        EXPECT_TRUE(is_close(a * solution(factor, a, b, 4), b, 1e-13));
        EXPECT_TRUE(is_close(a * solution(factor, a, b.col(0), 4), b.col(0), 1e-13));
    }
}

TEST(DenseSolve, MatchesDifferencesForSquareSystems) {
    for (const Factor factor :
         {by<Lu>, by<FullLu>, by<Qr>, by<PivotedQr>, by<FullQr>, by<Complete>, by<Svd>, by<Ldlt>}) {
        check_solve(factor, regular(4, 4, 1), noise(4, 3, 2), 4);
        check_solve(factor, regular(4, 4, 1), MatrixXd::Zero(4, 1), 4);
        check_solve(factor, regular(4, 4, 1).diagonal().asDiagonal(), MatrixXd::Identity(4, 1), 4);
    }
    check_solve(by<Lu>, shuffled(5, 5), noise(5, 1, 2), 5);
    check_solve(by<UpperLdlt>, regular(3, 3, 1), noise(3, 2, 2), 3);
}

TEST(DenseSolve, MatchesDifferencesForTallAndWideSystems) {
    for (const Factor factor : {by<FullLu>, by<Qr>, by<PivotedQr>, by<FullQr>, by<Complete>, by<Svd>}) {
        for (const Index cols : {1, 2}) {
            check_solve(factor, shuffled(6, 3), noise(6, cols, 2), 3);
            check_solve(factor, shuffled(3, 5), noise(3, cols, 2), 5);
        }
    }
}

TEST(DenseSolve, ThrowsWithoutFullRank) {
    for (const Factor factor : {by<Lu>, by<FullLu>, by<Qr>, by<PivotedQr>, by<FullQr>, by<Complete>, by<Svd>})
        check_no_derivative(factor, with_zero_column(shuffled(4, 4)), noise(4, 1, 2), 4);
    check_no_derivative(by<Ldlt>, MatrixXd::Ones(3, 3), noise(3, 1, 2), 3);
    const Factor coarse = [](Arena& arena, const MatrixXd& a) { return factor<Complete>(arena, a, 0.9); };
    check_no_derivative(coarse, shuffled(5, 3), noise(5, 1, 2), 3);
}

TEST(DenseSolve, NeedsNoRankIfTheMatrixIsPassive) {
    const MatrixXd a = noise(5, 2, 1) * noise(2, 4, 2);
    for (const Factor factor : {by<PivotedQr>, by<FullQr>, by<Complete>, by<Svd>})
        check_solve(factor, with_zero_column(a.leftCols(3)), noise(5, 2, 2), 3, false);
    check_solve(by<Complete>, a, noise(5, 1, 2), 4, false);
    check_solve(by<Ldlt>, MatrixXd::Ones(3, 3), noise(3, 1, 2), 3, false);
}

TEST(DenseFactors, AnswerTheSolversQuestions) {
    Arena arena;
    EXPECT_EQ(by<PivotedQr>(arena, with_zero_column(shuffled(4, 3)))->rank(), 2);
    EXPECT_TRUE(by<FullLu>(arena, shuffled(3, 3))->is_invertible());
    EXPECT_FALSE(by<FullLu>(arena, MatrixXd::Ones(3, 3))->is_invertible());
    EXPECT_TRUE(by<Ldlt>(arena, regular(3, 3, 1))->is_positive());
    EXPECT_FALSE(by<Ldlt>(arena, regular(3, 3, 1))->is_negative());
    EXPECT_EQ(by<Ldlt>(arena, MatrixXd::Identity(2, 2).rowwise().reverse())->info(), Eigen::NumericalIssue);
}

TEST(DenseFactors, TakeAMatrixWithoutEntries) {
    Arena arena;
    MatrixXd out(1, 1);
    determinant(by<FullLu>(arena, MatrixXd()), MatrixXd(), out);
    EXPECT_EQ(out(0), 1);
    check_solve(by<PivotedQr>, MatrixXd(0, 2), MatrixXd(0, 1), 2);
}

/// By expansion along the first column.
double laplace(const MatrixXd& a) {
    const Index rest = a.rows() - 1;
    double sum = rest < 0 ? 1 : 0;
    for (Index i = 0; i <= rest; ++i) {
        MatrixXd minor = a.topRightCorner(rest, rest);
        minor.bottomRows(rest - i) = a.bottomRightCorner(rest - i, rest);
        sum += (i % 2 ? -1 : 1) * a(i, 0) * laplace(minor);
    }
    return sum;
}

void check_determinant_tangent(const Factors<double>* factors, const MatrixXd& a) {
    const auto gradient = [](const MatrixXd& at) { return differences(laplace, at); };
    const MatrixXd dot_a = noise(a.rows(), a.cols(), 8);
    MatrixXd dot(1, 1);
    determinant_tangent(factors, a, dot_a, dot, dot);
    EXPECT_NEAR(dot(0), weigh(gradient(a), dot_a), 1e-8);
    MatrixXd d_a = a;
    MatrixXd d_dot_a = a;
    dot(0) = 2;
    determinant_tangent_reverse(factors, a, d_a, dot_a, d_dot_a, dot);
    EXPECT_TRUE(is_close(d_dot_a, a + 2 * gradient(a)));
    // The gradient is at most cubic, so long steps are exact.
    EXPECT_TRUE(is_close(d_a, a + 2e-3 * along(gradient, a, 1e3 * dot_a)));
}

TEST(Determinant, MatchesDifferencesAtEveryRank) {
    MatrixXd twins = noise(4, 4, 3);
    twins.row(3) = twins.row(0);
    const MatrixXd full = noise(4, 4, 1);
    for (const Factor factor : {by<Lu>, by<FullLu>}) {
        for (const MatrixXd& a : {full, MatrixXd(full.colwise().reverse()), noise(3, 3, 5), with_zero_column(full),
                                  twins, MatrixXd(noise(4, 3, 1) * noise(3, 4, 2)), MatrixXd(MatrixXd::Ones(3, 3)),
                                  MatrixXd(MatrixXd::Zero(1, 1))}) {
            Arena arena;
            const Factors<double>* factors = factor(arena, a);
            double value = 0;
            double seed = 2;
            MatrixXd d_a = a;
            determinant(factors, a, column(&value, 1));
            determinant_reverse(factors, d_a, column(&seed, 1));
            EXPECT_NEAR(value, laplace(a), 1e-14);
            EXPECT_TRUE(is_close(d_a, a + 2 * differences(laplace, a)));
            EXPECT_EQ(seed, 0);
            check_determinant_tangent(factors, a);
        }
    }
}

TEST(LogAbsDeterminant, MatchesDifferencesOrThrows) {
    const MatrixXd a = shuffled(3, 3);
    const auto expected = [](const MatrixXd& at) { return std::log(std::abs(laplace(at))); };
    for (const Factor factor : {by<Qr>, by<PivotedQr>, by<FullQr>, by<Complete>}) {
        Arena arena;
        double value = 0;
        double seed = 2;
        MatrixXd d_a = a;
        log_abs_determinant(factor(arena, a), a, column(&value, 1));
        log_abs_determinant_reverse(factor(arena, a), d_a, column(&seed, 1));
        const Factors<double>* singular = factor(arena, with_zero_column(a));
        log_abs_determinant_reverse(singular, d_a, column(&seed, 1));
        EXPECT_NEAR(value, expected(a), 1e-14);
        EXPECT_TRUE(is_close(d_a, a + 2 * differences(expected, a)));
        seed = 1;
        EXPECT_THROW(log_abs_determinant_reverse(singular, d_a, column(&seed, 1)), std::domain_error);
        log_abs_determinant_tangent(singular, a, a, column(&value, 1), column(&seed, 1));
        EXPECT_TRUE(std::isnan(seed));
    }
}

template <class Solver>
void check_pivots(const MatrixXd& a) {
    const MatrixXd seed = noise(a.rows(), 1, 2);
    Arena arena;
    const Factors<double>* factors = by<Solver>(arena, a);
    MatrixXd out(a.rows(), 1);
    MatrixXd d_out = seed;
    MatrixXd d_a = a;
    pivots(factors, a, out);
    pivots_reverse(factors, d_a, d_out);
    const auto eigen = [](const MatrixXd& at) -> MatrixXd { return Solver().compute(at).vectorD(); };
    EXPECT_TRUE(is_close(out, eigen(a), 0));
    EXPECT_TRUE(is_close(d_a, a + differences([&](const MatrixXd& at) { return weigh(seed, eigen(at)); }, a)));
    EXPECT_TRUE(is_all_zero(d_out));

    const MatrixXd dot_a = noise(a.rows(), a.cols(), 8);
    pivots_tangent(factors, a, dot_a, out, d_out);
    EXPECT_TRUE(is_close(d_out, along(eigen, a, dot_a)));
    const auto gradient = [&](const MatrixXd& at) {
        MatrixXd slopes = zeros_like(a);
        pivots_reverse(by<Solver>(arena, at), slopes, MatrixXd(seed));
        return slopes;
    };
    d_a = a;
    pivots_tangent_reverse(factors, d_a, dot_a, passive(a), MatrixXd(seed));
    EXPECT_TRUE(is_close(d_a, a + along(gradient, a, dot_a), 1e-6));
}

TEST(Pivots, MatchDifferences) {
    check_pivots<Ldlt>(regular(6, 6, 1));
    check_pivots<Ldlt>(noise(5, 5, 4));
    check_pivots<UpperLdlt>(regular(3, 3, 1));
}

TEST(Pivots, ThrowAfterOneThatIsZero) {
    Arena arena;
    MatrixXd d_a = MatrixXd::Zero(3, 3);
    EXPECT_THROW(pivots_reverse(by<Ldlt>(arena, MatrixXd::Ones(3, 3)), d_a, MatrixXd(MatrixXd::Ones(3, 1))),
                 std::domain_error);
    const MatrixXd ones = MatrixXd::Ones(3, 3);
    MatrixXd dot(3, 1);
    pivots_tangent(by<Ldlt>(arena, ones), ones, ones, Eigen::Vector3d(1, 0, 0), dot);
    EXPECT_TRUE(is_close(dot, Eigen::Vector3d(1, 0, not_a_number)));
}

}  // namespace
}  // namespace adjoin::testing
