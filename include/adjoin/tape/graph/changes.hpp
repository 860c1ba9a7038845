// Matrices of changes, from which the rules for Eigen on a graph are made.
//
// Note [Midpoints]
// A rule knows a result y at the matrix A, and the linear formula dy = J(y) dA. It records that formula with dA as
// numbers that are zero, but have the derivatives of A. For the second order it records it once more, at y + dy / 2:
// the midpoint rule is exact up to the third power of the step.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "../eigen/entries.hpp"
#include "recorder.hpp"

namespace adjoin::graph {

using Eigen::Index;

/// `Real` is always `Number<double>`. As a parameter, it keeps all this from being compiled until a rule is used.
template <class Real>
using Matrix = active::in_eigen::Dense<Real>;

inline Number<double> number_at(double value, Id id) {
    Number<double> number = value;
    Tape::bind(number, id);
    return number;
}

template <class Real, class Element>
Matrix<Real> matrix_from(Index rows, Index columns, const Element& element) {
    Matrix<Real> matrix(rows, columns);
    for (Index j = 0; j < columns; ++j)
        for (Index i = 0; i < rows; ++i) matrix(i, j) = element(i, j);
    return matrix;
}

template <class Real, class Given>
Matrix<Real> constants_of(const Given& a) {
    return matrix_from<Real>(a.rows(), a.cols(), [&](Index i, Index j) { return active::plain(a(i, j)); });
}

template <class Real, class Given>
Matrix<Real> changes_of(const Given& a) {
    return matrix_from<Real>(a.rows(), a.cols(), [&](Index i, Index j) { return number_at(0, a(i, j).id()); });
}

template <class Real>
bool varies(const Matrix<Real>& a) {
    return std::any_of(a.data(), a.data() + a.size(), [](const Real& each) { return each.is_active(); });
}

template <class Real>
Matrix<Real> transposed(const Matrix<Real>& a) {
    return matrix_from<Real>(a.cols(), a.rows(), [&](Index i, Index j) { return a(j, i); });
}

/// a + factor * b
template <class Real>
Matrix<Real> plus(const Matrix<Real>& a, const Matrix<Real>& b, double factor = 1) {
    return matrix_from<Real>(a.rows(), a.cols(), [&](Index i, Index j) -> Real { return a(i, j) + factor * b(i, j); });
}

template <class Real>
Matrix<Real> product(const Matrix<Real>& a, const Matrix<Real>& b) {
    return matrix_from<Real>(a.rows(), b.cols(), [&](Index i, Index j) {
        Real sum = 0;
        for (Index k = 0; k < a.cols(); ++k) sum += a(i, k) * b(k, j);
        return sum;
    });
}

/// The values of `start`, with the derivatives of `change`.
template <class Real>
Matrix<Real> with_change(const Matrix<Real>& start, const Matrix<Real>& change) {
    return matrix_from<Real>(start.rows(), start.cols(),
                             [&](Index i, Index j) { return number_at(start(i, j).value(), change(i, j).id()); });
}

/// `rule(parts)` gives the change of each part of a result. See Note [Midpoints].
template <class Real, class Rule>
std::vector<Matrix<Real>> expand(std::vector<Matrix<Real>> parts, const Rule& rule) {
    std::vector<Matrix<Real>> changes = rule(parts);
    if (current().order() == Order::Second) {
        for (std::size_t i = 0; i < parts.size(); ++i) changes[i] = plus(parts[i], changes[i], 0.5);
        changes = rule(changes);
    }
    for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = with_change(parts[i], changes[i]);
    return parts;
}

/// Gives `image` the derivatives of a linear function of `count` numbers.
template <class Real>
void add_map(LinearMap map, const Real* given, std::size_t count, Real* image) {
    if (std::none_of(given, given + count, [](const Real& each) { return each.is_active(); })) return;
    for (std::size_t i = 0; i < count; ++i) map.inputs.push_back(given[i].id());
    const std::size_t size = map.size;
    Id id = current().add_map(std::move(map));
    for (std::size_t i = 0; i < size; ++i) Tape::bind(image[i], id++);
}

}  // namespace adjoin::graph
