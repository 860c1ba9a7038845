#include <adjoin/matrices/cholesky.hpp>
#include <adjoin/matrices/tangents/triangles.hpp>
#include <adjoin/matrices/triangular.hpp>
#include <vector>

#include "matrices_fixture.h"

namespace adjoin::testing {
namespace {

MatrixXd with_nan_above(MatrixXd matrix) {
    matrix.triangularView<Eigen::StrictlyUpper>().setConstant(not_a_number);
    return matrix;
}

TEST(MatrixViews, AddressTheEntriesThatTheirStridesSay) {
    const std::vector<double> memory{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    const double* first = memory.data();
    EXPECT_EQ(by_columns(first, 2, 3)(1, 2), 5);
    EXPECT_EQ(by_columns(first, 2, 3, 4)(1, 2), 9);
    EXPECT_EQ(by_rows(first, 2, 3)(1, 1), 4);
    EXPECT_EQ(by_rows(first, 2, 3, 5)(1, 2), 7);
    EXPECT_EQ(column(first, 3)(2, 0), 2);
    EXPECT_EQ(column(first, 3, 4)(2, 0), 8);
    EXPECT_EQ(row(first, 3)(0, 2), 2);
    EXPECT_EQ(row(first + 11, 3, -5)(0, 2), 1);
    EXPECT_EQ(strided(first, 2, 3, 7, 2)(1, 2), 11);
}

template <int mode>
void check_triangular_solve(Index cols) {
    const MatrixXd t = regular(5, 5, 1);
    const MatrixXd b = noise(5, cols, 2);
    const MatrixXd seed = noise(5, cols, 3);
    const auto eigen = [](const MatrixXd& matrix, MatrixXd right) {
        matrix.triangularView<mode>().solveInPlace(right);
        return right;
    };
    const MatrixXd expected = differences([&](const MatrixXd& at) { return weigh(seed, eigen(at, b)); }, t);
    const MatrixXd only_read = (expected.array() == 0).select(not_a_number, t);
    MatrixXd x = b;
    solve_triangular<mode>(only_read, x);
    EXPECT_TRUE(is_close(x, eigen(t, b)));
    MatrixXd d_t = t;
    MatrixXd d_x = seed;
    solve_triangular_reverse<mode>(only_read, d_t, x, d_x);
    EXPECT_TRUE(is_close(d_t, t + expected));
    EXPECT_TRUE(is_close(d_x, differences([&](const MatrixXd& at) { return weigh(seed, eigen(t, at)); }, b)));
}

TEST(TriangularSolve, MatchesDifferencesInEveryMode) {
    for (const Index cols : {1, 3}) {
        check_triangular_solve<Eigen::Lower>(cols);
        check_triangular_solve<Eigen::Upper>(cols);
        check_triangular_solve<Eigen::UnitLower>(cols);
        check_triangular_solve<Eigen::UnitUpper>(cols);
    }
}

TEST(TriangularSolve, TakesRowsAndStridesAcrossSeveralPanels) {
    constexpr Index size = 131;
    const MatrixXd t = regular(size, size, 1);
    const MatrixXd b = noise(size, 2, 2);
    const MatrixXd seed = noise(size, 2, 3);
    const MatrixXd solution = t.triangularView<Eigen::Upper>().solve(b);
    const MatrixXd d_b = MatrixXd(t.transpose()).triangularView<Eigen::Lower>().solve(seed);
    const MatrixXd expected = MatrixXd(-d_b * solution.transpose()).triangularView<Eigen::Upper>();

    const MatrixXd rows = t.transpose();
    MatrixXd d_rows = zeros_like(t);
    MatrixXd x = b.transpose();
    MatrixXd d_x = seed.transpose();
    solve_triangular<Eigen::Upper>(by_rows(rows.data(), size, size), by_rows(x.data(), size, 2));
    solve_triangular_reverse<Eigen::Upper>(by_rows(rows.data(), size, size), by_rows(d_rows.data(), size, size),
                                           by_rows(x.data(), size, 2), by_rows(d_x.data(), size, 2));
    EXPECT_TRUE(is_close(x.transpose(), solution, 1e-14));
    EXPECT_TRUE(is_close(d_x.transpose(), d_b, 1e-14));
    EXPECT_TRUE(is_close(d_rows.transpose(), expected, 1e-14));

    MatrixXd spread(2 * size, size);
    MatrixXd d_spread = zeros_like(spread);
    const auto view = [](MatrixXd& memory) { return strided(memory.data(), size, size, 2, 2 * size); };
    view(spread) = t;
    d_x = seed;
    solve_triangular_reverse<Eigen::Upper>(view(spread), view(d_spread), solution, d_x);
    EXPECT_TRUE(is_close(view(d_spread), expected, 1e-14));
}

TEST(TriangularSolve, TakesVectorsAndNothing) {
    const float t = 2;
    float d_t = 0;
    std::vector<float> x{4, -1, 6};
    std::vector<float> d_x{1, -1, 3};
    solve_triangular<Eigen::Lower>(column(&t, 1), row(x.data(), 2, 2));
    solve_triangular_reverse<Eigen::Lower>(column(&t, 1), column(&d_t, 1), row(x.data(), 2, 2), row(d_x.data(), 2, 2));
    solve_triangular<Eigen::Lower>(by_columns(&t, 0, 0), column(x.data(), 0));
    solve_triangular_reverse<Eigen::Lower>(by_columns(&t, 0, 0), by_columns(&d_t, 0, 0), column(x.data(), 0),
                                           column(d_x.data(), 0));
    EXPECT_EQ(x, (std::vector<float>{2, -1, 3}));
    EXPECT_EQ(d_x, (std::vector<float>{0.5, -1, 1.5}));
    EXPECT_EQ(d_t, -5.5);
}

TEST(TriangularSolve, AddsNothingForAnUnusedResult) {
    const MatrixXd t = MatrixXd::Zero(3, 3);
    const MatrixXd x = MatrixXd::Constant(3, 2, not_a_number);
    MatrixXd d_t = zeros_like(t);
    MatrixXd d_x = zeros_like(x);
    solve_triangular_reverse<Eigen::Lower>(t, d_t, x, d_x);
    EXPECT_TRUE(is_all_zero(d_t));
    EXPECT_TRUE(is_all_zero(d_x));
}

MatrixXd eigen_factor(const MatrixXd& a) { return Eigen::LLT<MatrixXd>(a).matrixL(); }

TEST(Cholesky, MatchesEigenAndItsDifferencesAcrossTheBlockSizes) {
    for (const Index size : {1, 2, 5, 16, 17, 33, 96, 97, 145}) {
        SCOPED_TRACE(size);
        const MatrixXd a = regular(size, size, 1);
        const MatrixXd seed = noise(size, size, 2);
        MatrixXd l = with_nan_above(a);
        ASSERT_EQ(cholesky(l), -1);
        EXPECT_TRUE(is_close(l, with_nan_above(eigen_factor(a)), 0));
        MatrixXd d_l = with_nan_above(seed);
        cholesky_reverse(l, d_l);
        EXPECT_TRUE(is_close(d_l, with_nan_above(d_l), 0));
        const MatrixXd d_a = d_l.triangularView<Eigen::Lower>();
        const MatrixXd direction = noise(size, size, 3);
        const auto moved = [&](const MatrixXd& step) { return weigh(seed, eigen_factor(a + step(0) * direction)); };
        EXPECT_NEAR(weigh(d_a, direction), differences(moved, MatrixXd::Zero(1, 1))(0), 1e-7);
        MatrixXd dot_l = with_nan_above(direction);
        cholesky_tangent(l, dot_l);
        EXPECT_TRUE(is_close(dot_l, with_nan_above(along(eigen_factor, a, direction))));
    }
}

TEST(Cholesky, TakesRowsAndADiagonalMatrix) {
    const MatrixXd seed = noise(4, 4, 2);
    for (const MatrixXd& a : {regular(4, 4, 1), MatrixXd(regular(4, 4, 1).diagonal().asDiagonal())}) {
        MatrixXd l = with_nan_above(a).transpose();
        MatrixXd d_l = seed.transpose();
        ASSERT_EQ(cholesky(by_rows(l.data(), 4, 4)), -1);
        cholesky_reverse(by_rows(l.data(), 4, 4), by_rows(d_l.data(), 4, 4));
        MatrixXd expected = differences([&](const MatrixXd& at) { return weigh(seed, eigen_factor(at)); }, a);
        expected.triangularView<Eigen::StrictlyUpper>() = seed;
        EXPECT_TRUE(is_close(d_l.transpose(), expected));
    }
}

TEST(Cholesky, NamesTheFailingPivotAndAddsNothingIfUnused) {
    MatrixXd l = regular(40, 40, 1);
    l(35, 35) = -1;
    l(39, 39) = not_a_number;
    EXPECT_EQ(cholesky(l), 35);
    MatrixXd d_l = with_nan_above(zeros_like(l));
    cholesky_reverse(l, d_l);
    EXPECT_TRUE(is_close(d_l, with_nan_above(zeros_like(l)), 0));
    EXPECT_EQ(cholesky(by_columns(l.data(), 0, 0)), -1);
}

}  // namespace
}  // namespace adjoin::testing
