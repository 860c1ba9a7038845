// Eigen's views, coefficient-wise functions and reductions.
// adjoin: -f pick --wrt x --fallback=none
#pragma once
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>
#include <vector>

using namespace Eigen;

/// A matrix without symmetry, each of whose entries depends on an input.
inline MatrixXd sample(const double* x, int rows, int columns, int shift = 0) {
    MatrixXd m(rows, columns);
    for (int j = 0; j < columns; ++j)
        for (int i = 0; i < rows; ++i) m(i, j) = std::sin(x[(i + 2 * j + shift) % 6] + 1.3 * i + 0.7 * j * (i + shift + 1));
    return m;
}

/// A number that tells every entry from every other.
template <class X>
double weigh(const DenseBase<X>& given) {
    const typename X::PlainObject m = given;
    double sum = 0;
    for (int j = 0; j < m.cols(); ++j)
        for (int i = 0; i < m.rows(); ++i) sum += m(i, j) * (0.3 + 0.11 * i - 0.07 * j + 0.05 * m(i, j));
    return sum;
}

inline double blocks(const double* x) {
    MatrixXd m = sample(x, 4, 5);
    m.block(1, 1, 2, 3) = m.topLeftCorner(2, 3).eval() * x[0];
    m.row(0).swap(m.row(3));
    m.col(4).tail<2>() += m.row(1).head(2).transpose();
    m.diagonal(1).array() *= m(3, 0);
    m.bottomRows<1>().setConstant(x[1]);
    return weigh(m) + weigh(m.reverse()) + weigh(m.replicate(2, 1)) + weigh(m.reshaped(2, 10));
}

inline double strides(const double* x) {
    std::vector<double> store(24, 0.5);
    Map<Matrix<double, Dynamic, Dynamic, RowMajor>, 0, Stride<Dynamic, 2>> wide(store.data(), 2, 3, {9, 2});
    wide = Map<const MatrixXd>(x, 2, 3).array().exp();
    store[2] *= x[3];
    return weigh(Map<VectorXd>(store.data(), 24)) + weigh(Map<const VectorXd, 0, InnerStride<>>(x, 3, InnerStride<>(2)));
}

inline double functions(const double* x) {
    const ArrayXXd a = sample(x, 3, 2).array() * 0.9, b = sample(x, 3, 2, 1).array() + 2;
    return weigh(a.abs() + a.tanh() * a.asin() - a.cos().cube() / b.sqrt() + b.log() * a.logistic()) +
           weigh(b.pow(a) + b.pow(1.5) + b.inverse() + a.max(b - 2).min(0.5) + a.log1p() + b.rsqrt()) +
           weigh((a > 0).select(a.square(), b)) + weigh(a.binaryExpr(b, [&](double p, double q) { return p * q * x[2]; }));
}

inline double reductions(const double* x) {
    const MatrixXd m = sample(x, 3, 4);
    Index row = 0, column = 0;
    const double least = m.minCoeff(&row, &column);
    return least * m(2 - row, 3 - column) + m.prod() + m.mean() + m.trace() + m.lpNorm<1>() + m.lpNorm<Infinity>() +
           m.lpNorm<3>() + m.stableNorm() + m.col(1).blueNorm() + m.row(1).hypotNorm() + weigh(m.colwise().norm()) +
           weigh(m.rowwise().maxCoeff()) + weigh(m.colwise().normalized()) + weigh(m.rowwise() - m.colwise().mean());
}

inline double comma_initialiser(const double* x) {
    Matrix<double, 3, 4, RowMajor> m;
    m << Matrix2d::Identity() * x[0], sample(x, 2, 2), x[1], RowVector2d(x[2], 1), x[3] * x[4];
    const MatrixXd listed{{x[0], 2.0}, {x[1] * x[2], x[5]}};
    return weigh(m) + weigh(listed);
}

// An expression is evaluated where it is used, and sees what has changed since it was written.
inline double lazy(const double* x) {
    VectorXd v = sample(x, 3, 1);
    const auto doubled = 2 * v.array().square();
    const double before = doubled.sum();
    v(1) = x[0] * x[5];
    v.tail(2) = v.head(2).eval();
    return before * weigh(doubled);
}

inline double resizing(const double* x) {
    MatrixXd m = sample(x, 2, 3);
    m.conservativeResize(3, 4);
    m.row(2).setOnes();
    m.col(3) = m.col(0) * x[4];
    m.transposeInPlace();
    MatrixXd moved = std::move(m);
    m = moved.topRows(2);
    m.swap(moved);
    Matrix<double, Dynamic, Dynamic, 0, 4, 4> bounded = moved;
    return weigh(m) * weigh(bounded);
}

struct Layer {
    MatrixXd weights;
    Vector3d offset;
};

inline double containers(const double* x) {
    std::vector<Layer> layers;
    for (int k = 0; k < 3; ++k) layers.push_back({sample(x, 3, 3, k), Vector3d(x[k], 1, x[k + 1])});
    std::vector<VectorXd> states(1, VectorXd::Ones(3));
    for (const Layer& layer : layers) states.push_back((layer.weights * states.back() + layer.offset).array().tanh());
    return weigh(states[3] - states[1]);
}

inline double indices(const double* x) {
    MatrixXd m = sample(x, 4, 3);
    const std::vector<int> rows = {3, 0, 3};
    PermutationMatrix<Dynamic> order(4);
    order.indices() << 2, 0, 3, 1;
    VectorXd sorted = m.col(1);
    std::sort(sorted.begin(), sorted.end());
    m(seq(0, last, 2), 1) *= x[0];
    return weigh(m(rows, all)) + weigh(order * m) + weigh(sorted) + std::accumulate(sorted.begin(), sorted.end(), 0.0);
}

inline double printing(const double* x) {
    const MatrixXd m = sample(x, 2, 2);
    std::ostringstream log;
    log << "m:\n" << m.transpose() << "\n" << m.format(IOFormat(4));
    return weigh(m);
}

inline double pick(const double* x, int which) {
    switch (which) {
        case 0: return blocks(x);
        case 1: return strides(x);
        case 2: return functions(x);
        case 3: return reductions(x);
        case 4: return comma_initialiser(x);
        case 5: return lazy(x);
        case 6: return resizing(x);
        case 7: return containers(x);
        case 8: return indices(x);
        default: return printing(x);
    }
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "differences.hpp"

int main() {
    test::expect_differences(pick, pick_grad, 10, {0.3, -0.8, 1.1, 0.6, -0.4, 0.9, 0.0});
    return test::verdict();
}
#endif
