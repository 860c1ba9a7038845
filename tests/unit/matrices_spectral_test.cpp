#include <Eigen/Eigenvalues>
#include <Eigen/SVD>
#include <adjoin/matrices/spectral.hpp>
#include <adjoin/matrices/tangents/spectral.hpp>
#include <array>

#include "matrices_fixture.h"

namespace adjoin::testing {
namespace {

using Symmetric = Eigen::SelfAdjointEigenSolver<MatrixXd>;
using Svd = Eigen::JacobiSVD<MatrixXd>;

/// Differences must not see a vector change its sign.
MatrixXd aligned(MatrixXd vectors, const MatrixXd& with) {
    for (Index j = 0; j < vectors.cols(); ++j)
        if (vectors.col(j).dot(with.col(j)) < 0) vectors.col(j) *= -1;
    return vectors;
}

/// Only one column is not zero.
MatrixXd seed_for(Index col, const MatrixXd& vectors) {
    MatrixXd seed = zeros_like(vectors);
    seed.col(col) = noise(vectors.rows(), 1, 3);
    return seed;
}

void check_eigenproblem(const MatrixXd& a, const MatrixXd& value_seeds, const MatrixXd& vector_seeds) {
    MatrixXd values(a.rows(), 1);
    MatrixXd vectors = zeros_like(a);
    ASSERT_EQ((symmetric_eigen<Symmetric, false>(a, values, vectors)), Eigen::Success);
    EXPECT_TRUE(is_close(vectors, Symmetric(a).eigenvectors(), 0));
    MatrixXd d_a = a;
    MatrixXd d_values = value_seeds;
    MatrixXd d_vectors = vector_seeds;
    symmetric_eigen_reverse(d_a, values, d_values, vectors, d_vectors);
    const auto eigen = [&](const MatrixXd& at) {
        const Symmetric solver(at);
        return weigh(value_seeds, solver.eigenvalues()) + weigh(vector_seeds, aligned(solver.eigenvectors(), vectors));
    };
    EXPECT_TRUE(is_close(d_a, a + differences(eigen, a)));
    EXPECT_TRUE(is_all_zero(d_values));
    EXPECT_TRUE(is_all_zero(d_vectors));
}

TEST(SymmetricEigen, MatchesDifferences) {
    check_eigenproblem(noise(5, 5, 1), noise(5, 1, 2), noise(5, 5, 3));
    check_eigenproblem(noise(1, 1, 1), noise(1, 1, 2), noise(1, 1, 3));
    check_eigenproblem(regular(4, 4, 1).diagonal().asDiagonal(), noise(4, 1, 2), noise(4, 4, 3));
}

TEST(SymmetricEigen, GivesTheVectorsOfTheDirectMethod) {
    using Fixed = Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>;
    const Eigen::Matrix3d a = noise(3, 3, 1);
    MatrixXd values(3, 1);
    MatrixXd vectors(3, 3);
    symmetric_eigen<Fixed, true>(by_columns(a.data(), 3, 3), column(values.data(), 3), by_rows(vectors.data(), 3, 3));
    EXPECT_TRUE(is_close(vectors.transpose(), Fixed().computeDirect(a).eigenvectors(), 0));
}

TEST(SymmetricEigen, ThrowsOnlyForTheVectorsOfARepeatedValue) {
    // The eigenvalues are 0, 0 and 3.
    const MatrixXd a = MatrixXd::Ones(3, 3);
    check_eigenproblem(a, Eigen::Vector3d(2, 2, -1), seed_for(2, a));
    EXPECT_THROW(check_eigenproblem(a, MatrixXd::Zero(3, 1), seed_for(0, a)), std::domain_error);
    EXPECT_THROW(check_eigenproblem(a, MatrixXd::Zero(3, 1), seed_for(1, a)), std::domain_error);
}

TEST(Spectral, AddsNothingForUnusedResults) {
    const MatrixXd a = MatrixXd::Constant(3, 3, not_a_number);
    MatrixXd values(3, 1);
    MatrixXd u(3, 3);
    MatrixXd v(3, 3);
    MatrixXd d_a = zeros_like(a);
    EXPECT_EQ(singular_values<Svd>(a, values, u, v), Eigen::InvalidInput);
    singular_values_reverse(d_a, values, zeros_like(values), u, zeros_like(u), v, passive(v));
    symmetric_eigen_reverse(d_a, values, zeros_like(values), u, zeros_like(u));
    EXPECT_TRUE(is_all_zero(d_a));
}

void check_svd(const MatrixXd& a, const MatrixXd& value_seeds, const MatrixXd& u_seeds, const MatrixXd& v_seeds) {
    MatrixXd values = zeros_like(value_seeds);
    MatrixXd u = zeros_like(u_seeds);
    MatrixXd v = zeros_like(v_seeds);
    ASSERT_EQ(singular_values<Svd>(a, values, u, v), Eigen::Success);
    EXPECT_TRUE(is_close(u.leftCols(values.size()) * values.asDiagonal() * v.leftCols(values.size()).transpose(), a));
    MatrixXd d_a = a;
    MatrixXd d_values = value_seeds;
    MatrixXd d_u = u_seeds;
    MatrixXd d_v = v_seeds;
    singular_values_reverse(d_a, values, d_values, u, d_u, v, d_v);
    const auto eigen = [&](const MatrixXd& at) {
        const Svd solver(at, Eigen::ComputeFullU | Eigen::ComputeFullV);
        return weigh(value_seeds, solver.singularValues()) +
               weigh(u_seeds, aligned(solver.matrixU().leftCols(u.cols()), u)) +
               weigh(v_seeds, aligned(solver.matrixV().leftCols(v.cols()), v));
    };
    EXPECT_TRUE(is_close(d_a, a + differences(eigen, a)));
    for (const MatrixXd& consumed : {d_values, d_u, d_v}) EXPECT_TRUE(is_all_zero(consumed));
}

TEST(SingularValues, MatchDifferencesForThinVectors) {
    check_svd(noise(4, 4, 1), noise(4, 1, 2), noise(4, 4, 3), noise(4, 4, 4));
    check_svd(noise(6, 3, 1), noise(3, 1, 2), noise(6, 3, 3), noise(3, 3, 4));
    check_svd(noise(2, 5, 1), noise(2, 1, 2), noise(2, 2, 3), noise(5, 2, 4));
    check_svd(regular(3, 3, 1).diagonal().asDiagonal(), noise(3, 1, 2), noise(3, 3, 3), noise(3, 3, 4));
}

TEST(SingularValues, TakeOneSurplusVectorButNotTwo) {
    check_svd(noise(4, 3, 1), noise(3, 1, 2), noise(4, 4, 3), noise(3, 3, 4));
    check_svd(noise(3, 4, 1), noise(3, 1, 2), noise(3, 3, 3), noise(4, 4, 4));
    const MatrixXd full(5, 5);
    check_svd(noise(5, 3, 1), noise(3, 1, 2), seed_for(2, full), noise(3, 3, 4));
    EXPECT_THROW(check_svd(noise(5, 3, 1), noise(3, 1, 2), seed_for(3, full), noise(3, 3, 4)), std::domain_error);
}

TEST(SingularValues, ThrowOnlyForVectorsThatAreNotDetermined) {
    const MatrixXd deficient = noise(5, 2, 1) * noise(2, 3, 2);
    const MatrixXd thin(5, 3);
    check_svd(deficient, Eigen::Vector3d(1, 2, 0), seed_for(1, thin), noise(3, 3, 4));
    EXPECT_THROW(check_svd(deficient, MatrixXd::Zero(3, 1), seed_for(2, thin), noise(3, 3, 4)), std::domain_error);
    const MatrixXd repeated = Eigen::Vector3d(2, 5, -2).asDiagonal();
    check_svd(repeated, Eigen::Vector3d(1, 3, 3), seed_for(0, repeated), seed_for(0, repeated));
    EXPECT_THROW(check_svd(repeated, MatrixXd::Zero(3, 1), zeros_like(repeated), seed_for(2, repeated)),
                 std::domain_error);
}

TEST(SingularValues, TakeThinVectorsFromAFixedSizeSolver) {
    using Fixed = Eigen::JacobiSVD<Eigen::Matrix<float, 3, 2>>;
    const Eigen::Matrix<float, 3, 2> a = noise(3, 2, 1).cast<float>();
    Eigen::Vector2f values;
    Eigen::Matrix<float, 3, 2> u;
    Eigen::Matrix2f v;
    singular_values<Fixed>(a, values, u, v);
    EXPECT_EQ(u, Fixed(a, Eigen::ComputeFullU | Eigen::ComputeFullV).matrixU().leftCols(2));
}

/// The hvp of the sum of f over the eigenvalues, plus the weighed vectors, as generated code finds it.
MatrixXd eigen_hvp(const MatrixXd& a, const MatrixXd& dot_a, const std::function<MatrixXd(const MatrixXd&)>& slopes,
                   const MatrixXd& vector_seeds) {
    MatrixXd values(a.rows(), 1);
    MatrixXd dot_values(a.rows(), 1);
    MatrixXd vectors = zeros_like(a);
    symmetric_eigen<Symmetric, false>(a, values, vectors);
    symmetric_eigen_tangent<true>(a, dot_a, values, dot_values, vectors, zeros_like(a));
    MatrixXd d_a = zeros_like(a);
    symmetric_eigen_tangent_reverse(d_a, dot_a, passive(a), values, along(slopes, values, dot_values), slopes(values),
                                    vectors, passive(a), MatrixXd(vector_seeds));
    return d_a;
}

TEST(SymmetricEigen, HasAnHvpForSymmetricFunctionsOfRepeatedValues) {
    const auto squares = [](const MatrixXd& values) -> MatrixXd { return values.cwiseAbs2(); };
    const MatrixXd dot_a = noise(4, 4, 2);
    const MatrixXd turn = Symmetric(noise(4, 4, 1)).eigenvectors();
    for (const double gap : {0.0, 1e-13, 1e-10, 1e-7, 1.0}) {
        const MatrixXd a = turn * Eigen::Vector4d(1, 1 + gap, 1 - gap, 3).asDiagonal() * turn.transpose();
        const MatrixXd vector_seeds = seed_for(3, a);
        const MatrixXd vectors = Symmetric(a).eigenvectors();
        const auto gradient = [&](const MatrixXd& at) {
            const Symmetric solver(at);
            MatrixXd d_a = zeros_like(a);
            symmetric_eigen_reverse(d_a, solver.eigenvalues(), squares(solver.eigenvalues()),
                                    aligned(solver.eigenvectors(), vectors), MatrixXd(vector_seeds));
            return d_a;
        };
        EXPECT_TRUE(is_close(eigen_hvp(a, dot_a, squares, vector_seeds), along(gradient, a, dot_a))) << gap;
    }
    const MatrixXd identity = MatrixXd::Identity(4, 4);
    const auto of_largest = [](const MatrixXd& /*values*/) -> MatrixXd { return Eigen::Vector4d(0, 0, 0, 1); };
    EXPECT_THROW(eigen_hvp(identity, dot_a, of_largest, zeros_like(dot_a)), std::domain_error);
    EXPECT_THROW(eigen_hvp(identity, dot_a, squares, seed_for(0, dot_a)), std::domain_error);
}

TEST(SymmetricEigen, HasNaNTangentsOnlyForTheVectorsOfARepeatedValue) {
    const MatrixXd a = MatrixXd::Ones(3, 3);
    const MatrixXd dot_a = noise(3, 3, 1);
    const Symmetric solver(a);
    MatrixXd dot_values(3, 1);
    MatrixXd dot_vectors(3, 3);
    symmetric_eigen_tangent<false>(a, dot_a, solver.eigenvalues(), dot_values, solver.eigenvectors(), dot_vectors);
    MatrixXd expected = along(
        [&](const MatrixXd& at) { return aligned(Symmetric(at).eigenvectors(), solver.eigenvectors()); }, a, dot_a);
    expected.leftCols(2).fill(not_a_number);
    EXPECT_TRUE(is_close(dot_vectors, expected));
    EXPECT_NEAR(dot_values.sum(), dot_a.trace(), 1e-14);
}

/// The values, U and V.
using Parts = std::array<MatrixXd, 3>;

/// With full vectors, and the signs of `like` if that is given.
Parts parts_of(const MatrixXd& a, const Parts* like = nullptr) {
    const Svd solver(a, Eigen::ComputeFullU | Eigen::ComputeFullV);
    if (!like) return {solver.singularValues(), solver.matrixU(), solver.matrixV()};
    return {solver.singularValues(), aligned(solver.matrixU(), (*like)[1]), aligned(solver.matrixV(), (*like)[2])};
}

Parts tangents_of(const MatrixXd& a, const MatrixXd& dot_a) {
    const Parts svd = parts_of(a);
    Parts dot = svd;
    singular_values_tangent(a, dot_a, svd[0], dot[0], svd[1], dot[1], svd[2], dot[2]);
    return dot;
}

MatrixXd svd_hvp(const MatrixXd& a, const MatrixXd& dot_a, Parts seeds) {
    const Parts svd = parts_of(a);
    MatrixXd d_a = zeros_like(a);
    singular_values_tangent_reverse(d_a, dot_a, passive(a), svd[0], passive(svd[0]), seeds[0], svd[1], passive(svd[1]),
                                    seeds[1], svd[2], passive(svd[2]), seeds[2]);
    return d_a;
}

TEST(SingularValues, HaveTangentsAndAnHvp) {
    for (const MatrixXd& a : {noise(3, 3, 1), noise(4, 3, 1), noise(2, 3, 1), noise(5, 3, 1)}) {
        const MatrixXd dot_a = noise(a.rows(), a.cols(), 2);
        const Parts svd = parts_of(a);
        const Parts dot = tangents_of(a, dot_a);
        Parts seeds;
        for (unsigned k = 0; k < 3; ++k) {
            MatrixXd expected = along([&](const MatrixXd& at) { return parts_of(at, &svd)[k]; }, a, dot_a);
            seeds[k] = noise(svd[k].rows(), svd[k].cols(), 3 + k);
            if (expected.cols() == 5) {
                expected.rightCols(2).fill(not_a_number);
                seeds[k].rightCols(2).setZero();
            }
            EXPECT_TRUE(is_close(dot[k], expected));
        }
        const auto gradient = [&](const MatrixXd& at) {
            const Parts moved = parts_of(at, &svd);
            Parts taken = seeds;
            MatrixXd d_a = zeros_like(a);
            singular_values_reverse(d_a, moved[0], taken[0], moved[1], taken[1], moved[2], taken[2]);
            return d_a;
        };
        EXPECT_TRUE(is_close(svd_hvp(a, dot_a, seeds), along(gradient, a, dot_a)));
    }
}

TEST(SingularValues, HaveNaNTangentsAndNoHvpWhereRepeatedOrZero) {
    const MatrixXd repeated = Eigen::Vector3d(2, 5, -2).asDiagonal();
    const MatrixXd deficient = noise(4, 2, 1) * noise(2, 3, 2);
    for (const MatrixXd& a : {repeated, deficient}) {
        const MatrixXd dot_a = noise(a.rows(), a.cols(), 3);
        const Parts svd = parts_of(a);
        const Parts dot = tangents_of(a, dot_a);
        EXPECT_TRUE(
            is_close(dot[1].col(0), along([&](const MatrixXd& at) { return parts_of(at, &svd)[1]; }, a, dot_a).col(0)));
        EXPECT_TRUE(dot[1].col(2).array().isNaN().all());
        EXPECT_THROW(svd_hvp(a, dot_a, {svd[0], zeros_like(svd[1]), zeros_like(svd[2])}), std::domain_error);
    }
}

}  // namespace
}  // namespace adjoin::testing
