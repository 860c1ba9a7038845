// Checks the rule for solves against differences of the solves themselves, for dense and sparse solvers alike.
#pragma once

#include <adjoin/arena.hpp>
#include <adjoin/matrices/solves.hpp>
#include <adjoin/matrices/tangents/solves.hpp>
#include <functional>

#include "matrices_fixture.h"

namespace adjoin::testing {

using Factor = std::function<const Factors<double>*(Arena&, const MatrixXd&)>;

inline MatrixXd solution(const Factor& factor, const MatrixXd& a, const MatrixXd& b, Index unknowns) {
    Arena arena;
    MatrixXd x(unknowns, b.cols());
    solve(factor(arena, a), a, b, x);
    return x;
}

/// The tangent against differences of the solution, and its reverse against differences of the gradient.
inline void check_solve_tangent(const Factor& factor, const MatrixXd& a, const MatrixXd& b, Index unknowns,
                                bool is_matrix_active) {
    const auto if_active = [&](MatrixXd& matrix) {
        return by_columns(is_matrix_active ? matrix.data() : nullptr, a.rows(), a.cols());
    };
    MatrixXd dot_a = noise(a.rows(), a.cols(), 8) * (is_matrix_active ? 1 : 0);
    const MatrixXd dot_b = noise(b.rows(), b.cols(), 9);
    const MatrixXd seed = noise(unknowns, b.cols(), 7);
    const auto slope = [&](const std::function<MatrixXd(const MatrixXd&, const MatrixXd&)>& f) {
        return along([&](const MatrixXd& t) { return f(a + t(0) * dot_a, b + t(0) * dot_b); }, MatrixXd::Zero(1, 1),
                     MatrixXd::Ones(1, 1));
    };
    const auto gradient = [&](const MatrixXd& matrix, const MatrixXd& right, bool is_by_matrix) {
        Arena arena;
        MatrixXd d_a = zeros_like(a);
        MatrixXd d_b = zeros_like(b);
        solve_reverse(factor(arena, matrix), if_active(d_a), right, d_b, solution(factor, matrix, right, unknowns),
                      MatrixXd(seed));
        return is_by_matrix ? d_a : d_b;
    };
    Arena arena;
    const Factors<double>* factors = factor(arena, a);
    const MatrixXd x = solution(factor, a, b, unknowns);
    MatrixXd dot_x = zeros_like(x);
    solve_tangent(factors, a, if_active(dot_a), b, dot_b, x, dot_x);
    EXPECT_TRUE(
        is_close(dot_x, slope([&](auto& matrix, auto& right) { return solution(factor, matrix, right, unknowns); })));
    MatrixXd d_a = zeros_like(a);
    MatrixXd d_dot_a = zeros_like(a);
    MatrixXd d_b = zeros_like(b);
    MatrixXd d_dot_b = zeros_like(b);
    MatrixXd d_x = zeros_like(x);
    solve_tangent_reverse(factors, if_active(d_a), if_active(dot_a), if_active(d_dot_a), b, d_b, dot_b, d_dot_b, x, d_x,
                          dot_x, MatrixXd(seed));
    solve_reverse(factors, if_active(d_a), b, d_b, x, d_x);
    EXPECT_TRUE(is_close(d_dot_a, gradient(a, b, true)));
    EXPECT_TRUE(is_close(d_dot_b, gradient(a, b, false)));
    EXPECT_TRUE(is_close(d_a, slope([&](auto& matrix, auto& right) { return gradient(matrix, right, true); })));
    EXPECT_TRUE(is_close(d_b, slope([&](auto& matrix, auto& right) { return gradient(matrix, right, false); })));
}

inline void check_solve(const Factor& factor, const MatrixXd& a, const MatrixXd& b, Index unknowns,
                        bool is_matrix_active = true) {
    const MatrixXd seed = noise(unknowns, b.cols(), 7);
    const auto of_a = [&](const MatrixXd& at) { return weigh(seed, solution(factor, at, b, unknowns)); };
    const auto of_b = [&](const MatrixXd& at) { return weigh(seed, solution(factor, a, at, unknowns)); };
    MatrixXd d_a = a;
    MatrixXd d_b = b;
    MatrixXd d_x = seed;
    Arena arena;
    solve_reverse(factor(arena, a), by_columns(is_matrix_active ? d_a.data() : nullptr, a.rows(), a.cols()), b, d_b,
                  solution(factor, a, b, unknowns), d_x);
    EXPECT_TRUE(is_close(d_a, is_matrix_active ? a + differences(of_a, a) : a));
    EXPECT_TRUE(is_close(d_b, b + differences(of_b, b)));
    EXPECT_TRUE(is_all_zero(d_x));
    check_solve_tangent(factor, a, b, unknowns, is_matrix_active);
}

/// The reverse must throw, unless the solution is not used. The tangent must be NaN.
inline void check_no_derivative(const Factor& factor, const MatrixXd& a, const MatrixXd& b, Index unknowns) {
    Arena arena;
    const Factors<double>* factors = factor(arena, a);
    MatrixXd x(unknowns, b.cols());
    solve(factors, a, b, x);
    MatrixXd d_a = zeros_like(a);
    MatrixXd d_x = zeros_like(x);
    solve_reverse(factors, d_a, b, passive(b), x, d_x);
    EXPECT_TRUE(is_all_zero(d_a));
    d_x = noise(unknowns, b.cols(), 7);
    EXPECT_THROW(solve_reverse(factors, d_a, b, passive(b), x, d_x), std::domain_error);
    MatrixXd dot_x = zeros_like(x);
    solve_tangent(factors, a, noise(a.rows(), a.cols(), 8), b, noise(b.rows(), b.cols(), 9), x, dot_x);
    EXPECT_TRUE(dot_x.array().isNaN().all());
}

}  // namespace adjoin::testing
