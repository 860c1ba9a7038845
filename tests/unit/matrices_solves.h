// Checks the rule for solves against differences of the solves themselves, for dense and sparse solvers alike.
#pragma once

#include <adjoin/arena.hpp>
#include <adjoin/matrices/solves.hpp>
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
}

/// It must throw, unless the solution is not used.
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
}

}  // namespace adjoin::testing
