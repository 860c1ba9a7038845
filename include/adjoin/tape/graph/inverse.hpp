// How a least-squares solution changes with its matrix, whose rank is taken to stay. See Note [Midpoints].
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "changes.hpp"

namespace adjoin::graph {

/// The generalised inverse X that a solver of plain values applies, as a function of the matrix A.
template <class Real, class Solver>
class Inverse {
public:
    template <class Given>
    Inverse(std::shared_ptr<const Solver> solver, const Given& a, bool is_shortest)
        : solver_(std::move(solver)), a_(constants_of<Real>(a)), d_a_(changes_of<Real>(a)), is_shortest_(is_shortest) {}

    /// X b, or X^T b.
    Matrix<Real> apply(const Matrix<Real>& b, bool transposes) const {
        return apply(b, transposes, !varies(d_a_) ? 0 : current().order() == Order::First ? 1 : 2, 1);
    }

private:
    using Factored = typename Solver::MatrixType;
    using Values = LinearMap::Values;

    /// At A + share * dA, and exact to the given power of dA.
    Matrix<Real> apply(const Matrix<Real>& b, bool transposes, int power, double share) const {
        Matrix<Real> start = apply_constant(b, transposes);
        if (power == 0) return start;
        const auto x = [&](const Matrix<Real>& v) { return apply(v, false, power - 1, share / 2); };
        const auto x_t = [&](const Matrix<Real>& v) { return apply(v, true, power - 1, share / 2); };
        const Matrix<Real> a = power == 1 ? a_ : plus(a_, d_a_, share / 2);
        const Matrix<Real> d_a_t = transposed(d_a_);
        const Matrix<Real> y = power == 1 ? start : transposes ? x_t(b) : x(b);

        // dX = -X dA X + X X^T dA^T (I - A X), and for the shortest solution also (I - X A) dA^T X^T X.
        Matrix<Real> change;
        if (transposes) {
            const Matrix<Real> a_t = transposed(a);
            const Matrix<Real> pushed = product(d_a_, x(y));
            Matrix<Real> back = plus(product(d_a_t, y), product(a_t, pushed));
            if (is_shortest_) back = plus(back, x(product(d_a_, plus(b, product(a_t, y), -1))), -1);
            change = plus(pushed, x_t(back), -1);
        } else {
            change = x(plus(x_t(product(d_a_t, plus(b, product(a, y), -1))), product(d_a_, y), -1));
            if (is_shortest_) {
                const Matrix<Real> pulled = product(d_a_t, x_t(y));
                change = plus(change, plus(pulled, x(product(a, pulled)), -1));
            }
        }
        return with_change(start, plus(start, change, share));
    }

    template <class Given>
    static Factored solve(const Solver& solver, const Given& b, Index rows, Index columns, bool transposes) {
        const auto given = active::in_eigen::values_of<Factored>(b, rows, columns);
        return transposes ? Factored(solver.transpose().solve(given)) : Factored(solver.solve(given));
    }

    Matrix<Real> apply_constant(const Matrix<Real>& b, bool transposes) const {
        Matrix<Real> result = constants_of<Real>(solve(*solver_, b, b.rows(), b.cols(), transposes));
        const auto solving = [&](bool backwards) {
            return [solver = solver_, backwards](const Values& given) {
                const active::in_eigen::Strided<const double> column = {given.data(), 1, 0};
                return active::in_eigen::listed<double>(solve(*solver, column, Index(given.size()), 1, backwards));
            };
        };
        for (Index j = 0; j < b.cols(); ++j)
            add_map({{}, std::size_t(result.rows()), solving(transposes), solving(!transposes)},
                    b.data() + j * b.rows(), std::size_t(b.rows()), result.data() + j * result.rows());
        return result;
    }

    std::shared_ptr<const Solver> solver_;
    Matrix<Real> a_, d_a_;
    bool is_shortest_;
};

}  // namespace adjoin::graph
