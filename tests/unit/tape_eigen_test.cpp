// Eigen's matrices of active numbers, against differences of its matrices of `double`.
#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <Eigen/SparseCore>
#include <adjoin/tape/eigen.hpp>

#include "tape_fixture.h"

namespace adjoin::testing {
namespace {

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <class T>
using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;

/// It is symmetric and positive definite.
template <class T>
Matrix<T> matrix_of(const std::vector<T>& x) {
    Matrix<T> a(3, 3);
    a << 2 + x[3] * x[3], 0.3, x[0], 0.3, 3, std::sin(x[3]), x[0], std::sin(x[3]), 1.5 + x[2];
    return a;
}

template <class T>
Vector<T> vector_of(const std::vector<T>& x) {
    return Eigen::Map<const Vector<T>>(x.data(), 3);
}

template <class Variable, class Function>
void check(const Function& f) {
    for (const Values& at : {Values{0.4, -0.6, 0.8, 1.3}, Values{0, 0, 0.8, 1.3}, Values{0, 0, 0, 1.3}}) {
        if constexpr (std::is_same_v<Variable, Forward>)
            expect_close(by_forward(f, at), by_differences(f, at), 1e-8);
        else
            expect_close(by_tape<Variable>(f, at), by_differences(f, at), 1e-8);
    }
}

TEST(TapeEigen, ProductsNormsAndArrayFunctions) {
    const auto f = [](const auto& x) -> ElementOf<decltype(x)> {
        using T = ElementOf<decltype(x)>;
        const Matrix<T> a = matrix_of(x);
        const Vector<T> v = a * vector_of(x) + a.col(1);
        const Matrix<T> square = a * a.transpose();
        const auto array = v.array();
        return square.trace() + v.norm() + v.stableNorm() + v.dot(a.col(0)) + v.template lpNorm<1>() + v.maxCoeff() +
               (array.exp() * array.sin() + array.abs().sqrt().log() + array.tanh() + array.pow(2.0)).sum();
    };
    check<Real>(f);
    check<Forward>(f);
}

TEST(TapeEigen, MixesWithDouble) {
    check<Real>([](const auto& x) -> ElementOf<decltype(x)> {
        using T = ElementOf<decltype(x)>;
        const Eigen::Vector3d weights(1, -2, 3);
        const Eigen::Matrix3d constant = weights * weights.transpose();
        const Eigen::Matrix<T, 3, 1> v(x[0], x[1], x[2]);
        const Eigen::Matrix<T, 3, 1> w = 2.0 * v / 3 + weights + (x[0] * x[3]) * v + x[3] * weights + constant * v;
        return w.dot(weights) + w.squaredNorm();
    });
}

TEST(TapeEigen, TriangularSolvesKeepTheDerivativesOfZeros) {
    const auto f = [](const auto& x) -> ElementOf<decltype(x)> {
        const auto a = matrix_of(x);
        auto v = vector_of(x);
        a.template triangularView<Eigen::Lower>().solveInPlace(v);
        a.template triangularView<Eigen::UnitUpper>().solveInPlace(v);
        a.transpose().template triangularView<Eigen::Upper>().solveInPlace(v);
        return v.sum();
    };
    check<Forward>(f);
    check<RealPrimalReused>(f);
}

TEST(TapeEigen, SparseSolvesKeepTheDerivativesOfZeros) {
    check<Real>([](const auto& x) -> ElementOf<decltype(x)> {
        const auto dense = matrix_of(x);
        Eigen::SparseMatrix<ElementOf<decltype(x)>> a(3, 3);
        for (int k = 0; k < 9; ++k) a.insert(k % 3, k / 3) = dense(k % 3, k / 3);
        auto v = vector_of(x);
        a.template triangularView<Eigen::Lower>().solveInPlace(v);
        a.template triangularView<Eigen::UnitUpper>().solveInPlace(v);
        return v.sum();
    });
}

TEST(TapeEigen, ItsScalarFunctionsTakeExpressions) {
    const auto f = [](const auto& x) { return Eigen::numext::abs2(x[0] / 2) + Eigen::numext::sqrt(x[0] * x[0]); };
    expect_close(by_tape<Real>(f, {4}), {8, 3});
    const auto x = input<Real>(3);
    using Eigen::numext::conj;
    expect_close(gradient<Real>(conj(x * x) + conj(x), {x}), {7});
}

TEST(TapeEigen, CholeskyAndLuKeepTheDerivativesOfZeros) {
    check<Real>([](const auto& x) -> ElementOf<decltype(x)> {
        const auto a = matrix_of(x);
        const auto lu = a.partialPivLu();
        return std::exp(a.llt().solve(vector_of(x)).sum()) + lu.solve(vector_of(x)).sum() + lu.determinant();
    });
}

}  // namespace
}  // namespace adjoin::testing
