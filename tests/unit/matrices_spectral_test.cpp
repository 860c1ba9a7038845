#include <Eigen/Eigenvalues>
#include <Eigen/SVD>
#include <adjoin/matrices/spectral.hpp>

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

}  // namespace
}  // namespace adjoin::testing
