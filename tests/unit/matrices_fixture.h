// What the tests of the matrix rules share: operands, and gradients by central differences.
#pragma once

#include <gtest/gtest.h>

#include <Eigen/Core>
#include <adjoin/matrices/views.hpp>
#include <functional>
#include <limits>
#include <random>

namespace adjoin::testing {

using Eigen::Index;
using Eigen::MatrixXd;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

inline MatrixXd noise(Index rows, Index cols, unsigned seed) {
    std::mt19937 bits(seed);
    MatrixXd matrix(rows, cols);
    for (Index k = 0; k < matrix.size(); ++k) matrix(k) = static_cast<double>(bits() % 2001) / 1000 - 1;
    return matrix;
}

/// Well conditioned, and so are its triangles. No two entries of the diagonal are equal, and they are not sorted.
inline MatrixXd regular(Index rows, Index cols, unsigned seed) {
    MatrixXd matrix = noise(rows, cols, seed);
    for (Index k = 0; k < std::min(rows, cols); ++k) matrix(k, k) += static_cast<double>(rows + 2 + k * 7 % 5);
    return matrix;
}

inline MatrixXd zeros_like(const MatrixXd& matrix) { return MatrixXd::Zero(matrix.rows(), matrix.cols()); }

/// The adjoint of an operand that has no derivative.
inline auto passive(const MatrixXd& matrix) { return by_columns<double>(nullptr, matrix.rows(), matrix.cols()); }

inline double weigh(const MatrixXd& weights, const MatrixXd& matrix) { return weights.cwiseProduct(matrix).sum(); }

inline MatrixXd differences(const std::function<double(const MatrixXd&)>& f, MatrixXd at) {
    constexpr double step = 1e-5;
    MatrixXd gradient(at.rows(), at.cols());
    for (Index k = 0; k < at.size(); ++k) {
        const double middle = at(k);
        at(k) = middle + step;
        const double above = f(at);
        at(k) = middle - step;
        gradient(k) = (above - f(at)) / (2 * step);
        at(k) = middle;
    }
    return gradient;
}

/// The derivative of a matrix along one direction.
inline MatrixXd along(const std::function<MatrixXd(const MatrixXd&)>& f, const MatrixXd& at,
                      const MatrixXd& direction) {
    constexpr double step = 1e-4;
    const auto difference = [&](double size) -> MatrixXd {
        return f(at + size * direction) - f(at - size * direction);
    };
    const MatrixXd near = difference(step);
    return (8 * near - difference(2 * step)) / (12 * step);
}

/// The tolerance is relative above 1. NaN is close to NaN.
inline ::testing::AssertionResult is_close(const MatrixXd& actual, const MatrixXd& expected, double tolerance = 1e-7) {
    if (actual.rows() != expected.rows() || actual.cols() != expected.cols())
        return ::testing::AssertionFailure() << "the shapes differ";
    for (Index k = 0; k < actual.size(); ++k)
        if (!(std::abs(actual(k) - expected(k)) <= tolerance * std::max(1.0, std::abs(expected(k)))) &&
            !(std::isnan(actual(k)) && std::isnan(expected(k))))
            return ::testing::AssertionFailure() << "entry " << k << " is " << actual(k) << ", not " << expected(k);
    return ::testing::AssertionSuccess();
}

inline ::testing::AssertionResult is_all_zero(const MatrixXd& matrix) {
    return is_close(matrix, zeros_like(matrix), 0);
}

}  // namespace adjoin::testing
