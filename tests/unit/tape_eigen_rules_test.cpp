// The entries that stand in for Eigen's algorithms, against differences of those algorithms on `double`.
#include <Eigen/Dense>
#include <Eigen/Sparse>
#include <adjoin/tape/eigen.hpp>
#include <stdexcept>

#include "tape_fixture.h"

namespace adjoin::testing {
namespace {

using Eigen::Index;

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <class T>
using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;

/// It is zero where x[0] and x[1] are, and not symmetric.
template <class T>
Matrix<T> noise(const std::vector<T>& x, Index rows, Index columns) {
    Matrix<T> a(rows, columns);
    for (int j = 0; j < columns; ++j)
        for (int i = 0; i < rows; ++i) a(i, j) = x[0] * std::sin(1 + i * i + 3 * j) + x[1] * std::cos(2 * i * j + i);
    return a;
}

/// It is diagonal where x[0] and x[1] are zero, with distinct elements unless x[2] is zero too.
template <class T>
Matrix<T> system(const std::vector<T>& x, Index rows, Index columns) {
    Matrix<T> a = noise(x, rows, columns);
    for (int i = 0; i < std::min(rows, columns); ++i) a(i, i) += 4 + x[2] * i;
    return a;
}

template <class T>
T weigh(const Matrix<T>& a) {
    T sum = 0;
    for (int j = 0; j < a.cols(); ++j)
        for (int i = 0; i < a.rows(); ++i) sum += std::sin(2 + i + 5 * j) * a(i, j);
    return sum;
}

const Values general = {0.3, -0.2, 0.7};
const Values diagonal = {0, 0, 0.7};
const Values repeated = {0, 0, 0};

template <class Function>
void check(const Function& f, const std::vector<Values>& points = {general, diagonal, repeated}) {
    for (const Values& at : points) {
        SCOPED_TRACE("at " + ::testing::PrintToString(at));
        expect_close(by_tape<Real>(f, at), by_differences(f, at), 1e-7);
    }
}

#define FUNCTION_OF(x) [&](const auto& x) -> ElementOf<decltype(x)>
#define SCALAR_OF(x) ElementOf<decltype(x)>

TEST(TapeEigenRules, Products) {
    check(FUNCTION_OF(x) {
        using T = SCALAR_OF(x);
        const Matrix<T> a = system(x, 13, 11);
        const Matrix<T> b = system(x, 11, 6);
        Matrix<T> sum = a * b;
        sum.noalias() -= x[2] * a.leftCols(9) * system(x, 6, 9).transpose();
        sum.row(2).head(5).noalias() += (a.transpose() * sum.col(1)).head(5).transpose();
        sum.col(0).noalias() += a * b.col(3);
        return weigh(sum);
    });
}

TEST(TapeEigenRules, AnUnusedInfinityInAProductDoesNoHarm) {
    const auto f = [](const std::vector<Real>& x) {
        Matrix<Real> a = Matrix<Real>::Constant(8, 8, x[0]);
        a(7, 7) = std::numeric_limits<double>::infinity();
        return Matrix<Real>(a * Matrix<Real>::Constant(8, 8, x[1]))(0, 0);
    };
    expect_close(by_tape<Real>(f, {2, 3}), {48, 24, 16});
}

TEST(TapeEigenRules, TriangularSolves) {
    for (const Index order : {3, 17})
        check(FUNCTION_OF(x) {
            using T = SCALAR_OF(x);
            const Matrix<T> a = system(x, order, order);
            Matrix<T> b = system(x, order, 2);
            a.template triangularView<Eigen::UnitUpper>().solveInPlace(b);
            Matrix<T> rows = b.transpose();
            a.template triangularView<Eigen::Lower>().template solveInPlace<Eigen::OnTheRight>(rows);
            Vector<T> v = noise(x, order, 1);
            a.transpose().template triangularView<Eigen::Upper>().solveInPlace(v);
            return weigh(rows) + weigh<T>(v);
        });
}

TEST(TapeEigenRules, LuAndCholesky) {
    for (const Index order : {3, 9})
        check(FUNCTION_OF(x) {
            using T = SCALAR_OF(x);
            const Matrix<T> a = system(x, order, order);
            const Eigen::PartialPivLU<Matrix<T>> lu(a.colwise().reverse());
            Eigen::LLT<Matrix<T>> llt(a);
            const Matrix<T> before = llt.solve(noise(x, order, 2));
            llt.rankUpdate(Vector<T>(system(x, order, 1)), x[2] + 0.5);
            return weigh<T>(lu.solve(system(x, order, 2))) + std::log(std::abs(lu.determinant())) + weigh(before) +
                   weigh<T>(llt.matrixL());
        });
}

TEST(TapeEigenRules, TheDeterminantOfASingularMatrixIsRightOrRefused) {
    const auto determinant = [](const std::vector<Real>& x) { return Matrix<Real>::Map(x.data(), 2, 2).determinant(); };
    expect_close(by_tape<Real>(determinant, {1, 2, 3, 6}), {0, 6, -3, -2, 1});
    EXPECT_THROW(by_tape<Real>(determinant, {0, 0, 1, 2}), std::domain_error);
}

TEST(TapeEigenRules, ProductsAndSolvesTakeRoomByTheSquareOfTheOrder) {
    const auto bytes = [](Index order) {
        Real::tape().reset();
        const Matrix<Real> a = system(inputs<Real>({0.01, 0.02, 1}), order, order);
        const std::size_t before = Real::tape().bytes();
        EXPECT_TRUE(Matrix<Real>(a.llt().solve(a.partialPivLu().solve(a * a)))(0, 0).is_active());
        return static_cast<double>(Real::tape().bytes() - before);
    };
    EXPECT_NEAR(bytes(48) / bytes(24), 4, 0.2);
}

template <template <class> class Method>
void check_least_squares() {
    for (const auto& size : {std::pair(5, 3), {3, 3}, {2, 4}})
        check(FUNCTION_OF(x) {
            using T = SCALAR_OF(x);
            const Method<Matrix<T>> solver(system(x, size.first, size.second));
            const Matrix<T> b = noise(x, size.first, 2).array() + 1;
            return weigh<T>(solver.solve(b)) + weigh<T>(solver.transpose().solve(system(x, size.second, 2)));
        });
}

TEST(TapeEigenRules, LeastSquaresByQr) {
    check_least_squares<Eigen::HouseholderQR>();
    check_least_squares<Eigen::ColPivHouseholderQR>();
    check_least_squares<Eigen::CompleteOrthogonalDecomposition>();
}

TEST(TapeEigenRules, APseudoInverseOfConstantRank) {
    const auto f = FUNCTION_OF(x) {
        using T = SCALAR_OF(x);
        const Matrix<T> a = system(x, 4, 2) * system(x, 2, 3);
        return weigh<T>(a.completeOrthogonalDecomposition().solve(Matrix<T>(Matrix<T>::Identity(4, 4))));
    };
    check(f, {general});
}

TEST(TapeEigenRules, QrFactorsAreRightOrRefused) {
    const auto f = FUNCTION_OF(x) {
        using T = SCALAR_OF(x);
        const auto qr = system(x, 4, 3).colPivHouseholderQr();
        return weigh<T>(qr.householderQ()) + weigh<T>(qr.matrixR().template triangularView<Eigen::Upper>());
    };
    check(f, {general});
    EXPECT_THROW(by_tape<Real>(f, diagonal), std::domain_error);
}

TEST(TapeEigenRules, SymmetricEigenproblems) {
    const auto of_values = FUNCTION_OF(x) {
        const Eigen::SelfAdjointEigenSolver<Matrix<SCALAR_OF(x)>> solver(system(x, 4, 4), Eigen::EigenvaluesOnly);
        return solver.eigenvalues().array().log().sum();
    };
    check(of_values);
    const auto of_vectors = FUNCTION_OF(x) {
        using T = SCALAR_OF(x);
        Eigen::SelfAdjointEigenSolver<Eigen::Matrix<T, 2, 2>> direct;
        direct.computeDirect(system(x, 2, 2));
        return weigh<T>(Eigen::SelfAdjointEigenSolver<Matrix<T>>(system(x, 4, 4)).operatorSqrt()) +
               weigh<T>(direct.operatorInverseSqrt());
    };
    check(of_vectors, {general, diagonal});
    EXPECT_THROW(by_tape<Real>(of_vectors, repeated), std::domain_error);
}

TEST(TapeEigenRules, SingularValues) {
    for (const auto& size : {std::pair(4, 3), {3, 3}, {2, 4}}) {
        const auto svd_of = [&](const auto& x) {
            return system(x, size.first, size.second).jacobiSvd(Eigen::ComputeThinU | Eigen::ComputeThinV);
        };
        check(FUNCTION_OF(x) {
            const auto svd = svd_of(x);
            return svd.singularValues().sum() + weigh<SCALAR_OF(x)>(svd.solve(system(x, size.first, 2)));
        });
        const auto of_vectors = FUNCTION_OF(x) {
            const auto svd = svd_of(x);
            return weigh<SCALAR_OF(x)>(svd.matrixU().col(0) * svd.matrixV().col(0).transpose());
        };
        check(of_vectors, {general, diagonal});
        EXPECT_THROW(by_tape<Real>(of_vectors, repeated), std::domain_error);
    }
}

template <class T>
Eigen::SparseMatrix<T> sparse_system(const std::vector<T>& x) {
    const Matrix<T> dense = system(x, 5, 5);
    Eigen::SparseMatrix<T> a(5, 5);
    for (int j = 0; j < 5; ++j)
        for (int i = std::max(j - 2, 0); i < std::min(j + 2, 5); ++i) a.insert(i, j) = dense(i, j);
    a.makeCompressed();
    return a;
}

TEST(TapeEigenRules, SparseSolvers) {
    check(FUNCTION_OF(x) {
        using T = SCALAR_OF(x);
        using Sparse = Eigen::SparseMatrix<T>;
        const Sparse a = sparse_system(x);
        const Vector<T> b = noise(x, 5, 1);
        Matrix<T> solutions(5, 4);
        solutions.col(0) = Eigen::SimplicialLDLT<Sparse>(a).solve(b);
        solutions.col(1) = Eigen::BiCGSTAB<Sparse>(a).solve(b);
        const Eigen::ConjugateGradient<Sparse, Eigen::Upper> iterative(a);
        solutions.col(2) = iterative.solve(b);
        // Where the matrix is diagonal, the guess is the solution.
        solutions.col(3) = iterative.solveWithGuess(Vector<T>(a.diagonal()), Vector<T>(Vector<T>::Ones(5)));
        return weigh(solutions);
    });
}

TEST(TapeEigenRules, AnIterationThatIsCutShortIsRefused) {
    const auto f = [](const std::vector<Real>& x) {
        const auto a = sparse_system(x);
        Eigen::ConjugateGradient<Eigen::SparseMatrix<Real>, Eigen::Upper> solver(a);
        solver.setMaxIterations(1);
        return weigh<Real>(Vector<Real>(solver.solve(Vector<Real>(noise(x, 5, 1)))));
    };
    EXPECT_THROW(by_tape<Real>(f, general), std::domain_error);
}

TEST(TapeEigenRules, AnglesAndAxes) {
    const auto f = FUNCTION_OF(x) {
        using T = SCALAR_OF(x);
        const Eigen::AngleAxis<T> turn(Eigen::Quaternion<T>(x[2] - 1, x[0], x[1], x[0] * x[1]).normalized());
        return turn.angle() * turn.axis().y();
    };
    check(f, {general, {0.3, -0.2, 2}});
    EXPECT_THROW(by_tape<Real>(f, diagonal), std::domain_error);
}

TEST(TapeEigenRules, ComplexRootsOnTheImaginaryAxis) {
    const auto f = FUNCTION_OF(x) {
        const Eigen::Array<std::complex<SCALAR_OF(x)>, 1, 1> z(std::complex<SCALAR_OF(x)>(x[0], x[2]));
        return z.sqrt()(0).imag() + z.rsqrt()(0).real();
    };
    check(f, {diagonal});
}

TEST(TapeEigenRules, AReplayFactorisesAnew) {
    const auto f = FUNCTION_OF(x) {
        using T = SCALAR_OF(x);
        return weigh<T>(system(x, 5, 3).householderQr().solve(system(x, 5, 2)));
    };
    auto& tape = RealPrimal::tape();
    tape.reset();
    std::vector<RealPrimal> x = inputs<RealPrimal>(diagonal);
    const RealPrimal y = f(x);
    for (std::size_t i = 0; i < x.size(); ++i) tape.set_value(x[i], general[i]);
    ASSERT_TRUE(tape.replay().is_valid());
    Values replayed = gradient(y, x);
    replayed.insert(replayed.begin(), tape.value(y));
    expect_close(replayed, by_differences(f, general), 1e-7);
}

}  // namespace
}  // namespace adjoin::testing
