// The handle of a factored matrix, dense or sparse, and the rule for solving with it. See Note [Matrix rules].
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <type_traits>

#include "../failure.hpp"
#include "operands.hpp"

namespace adjoin {
namespace detail {

/// What a solver's answer is.
enum class Answer : std::uint8_t {
    /// The solution of a regular square system, which may be a choice of the matrix's rows or columns.
    Exact,
    LeastSquares,
    MinimumNorm,
    /// Some linear function of the right-hand side, for a matrix without full rank.
    Truncated,
    Failed,
};

/// Triangular factors in one matrix. Their product is `rows * a * columns`.
template <class T>
struct PackedFactors {
    Dense<T> triangles;
    Eigen::PermutationMatrix<Eigen::Dynamic> rows;
    Eigen::PermutationMatrix<Eigen::Dynamic> columns;
};

template <template <class> class Use, class Solver, class = void>
inline constexpr bool offers = false;
template <template <class> class Use, class Solver>
inline constexpr bool offers<Use, Solver, std::void_t<Use<Solver>>> = true;

template <class Solver>
using Rank = decltype(std::declval<Solver&>().rank());
template <class Solver>
using ChosenTriangle = decltype(Solver::UpLo);

template <class Solver>
constexpr int part_read_by() {
    if constexpr (offers<ChosenTriangle, Solver>) return Solver::UpLo;
    return both_triangles;
}

[[noreturn]] inline void fail_for_lack_of_method() { fail<std::logic_error>("the solver has no such method"); }

}  // namespace detail

/// One of Eigen's solvers, after it has factored a matrix.
template <class T>
class Factors {
public:
    using Dense = detail::Dense<T>;

    Factors() = default;
    Factors(const Factors&) = delete;
    Factors& operator=(const Factors&) = delete;
    virtual ~Factors() = default;

    virtual long info() const { detail::fail_for_lack_of_method(); }
    virtual long rank() const { detail::fail_for_lack_of_method(); }
    virtual long is_invertible() const { detail::fail_for_lack_of_method(); }
    virtual long is_positive() const { detail::fail_for_lack_of_method(); }
    virtual long is_negative() const { detail::fail_for_lack_of_method(); }
    virtual long iterations() const { detail::fail_for_lack_of_method(); }

    // The rest is for the rules.
    virtual detail::Answer answer() const = 0;
    /// Only iterative solvers heed `guess`, which may be null.
    virtual Dense solve(const Dense& b, const Dense* guess) const = 0;
    /// A solve for a tangent, which leaves no trace in what the solver reports.
    virtual Dense solve_again(const Dense& b) const { return solve(b, nullptr); }
    /// The transpose of the linear function that `solve` is.
    virtual Dense solve_transposed(const Dense& b) const = 0;
    /// Products with the matrix, if it is not square.
    virtual Dense times(const Dense& /*x*/) const { detail::fail_for_lack_of_method(); }
    virtual Dense transposed_times(const Dense& /*y*/) const { detail::fail_for_lack_of_method(); }
    /// The product with a matrix, or its transpose, that is stored and read as the solver's own was.
    virtual Dense multiply(const detail::Strided<const T>& /*entries*/, const Dense& /*x*/, bool /*transposes*/) const {
        detail::fail_for_lack_of_method();
    }
    /// Adds `left * right'` to the adjoints of the entries that the solver read.
    virtual void add_product(detail::Strided<T> d_a, const Dense& left, const Dense& right) const = 0;
    virtual T determinant() const { detail::fail_for_lack_of_method(); }
    virtual T log_abs_determinant() const { detail::fail_for_lack_of_method(); }
    virtual Dense pivots() const { detail::fail_for_lack_of_method(); }
    virtual detail::PackedFactors<T> packed() const { detail::fail_for_lack_of_method(); }
};

namespace detail {

/// Stands in for any solver on a matrix without entries, on which most of Eigen's assert.
template <class T>
class EmptyFactors final : public Factors<T> {
public:
    EmptyFactors(Eigen::Index rows, Eigen::Index cols) : rows_(rows), cols_(cols) {}

    long info() const override { return Eigen::Success; }
    long rank() const override { return 0; }
    long is_invertible() const override { return rows_ == cols_; }
    long is_positive() const override { return 1; }
    long is_negative() const override { return 1; }
    long iterations() const override { return 0; }
    Answer answer() const override { return Answer::Exact; }
    Dense<T> solve(const Dense<T>& b, const Dense<T>* /*guess*/) const override {
        return Dense<T>::Zero(cols_, b.cols());
    }
    Dense<T> solve_transposed(const Dense<T>& b) const override { return Dense<T>::Zero(rows_, b.cols()); }
    void add_product(Strided<T> /*d_a*/, const Dense<T>& /*left*/, const Dense<T>& /*right*/) const override {}
    T determinant() const override { return 1; }
    T log_abs_determinant() const override { return 0; }
    Dense<T> pivots() const override { return Dense<T>(0, 1); }

private:
    Eigen::Index rows_;
    Eigen::Index cols_;
};

inline bool has_derivative(Answer answer, bool matrix_moves) {
    return answer != Answer::Failed && (answer != Answer::Truncated || !matrix_moves);
}

inline void require_derivative(Answer answer, bool matrix_moves) {
    if (!has_derivative(answer, matrix_moves))
        fail<std::domain_error>("a linear solve has no derivative: its matrix is rank-deficient, or was not factored");
}

/// With p the pseudo-inverse and y = p' d_x:  d_b += y  and  d_a += (b - a x) (p y)' + (p' x) (d_x - a' y)' - y x'.
/// The first term vanishes unless the matrix is tall, and the second unless it is wide.
template <class T>
void reverse_solve(const Factors<T>& factors, Strided<T> d_a, const Strided<const T>& b, Strided<T> d_b,
                   const Strided<const T>& x, const Strided<T>& d_x) {
    if (is_zero(d_x)) return;
    const Dense<T> seed = consume<T>(d_x);
    if (!d_a.data() && !d_b.data()) return;
    const Answer answer = factors.answer();
    require_derivative(answer, d_a.data() != nullptr);
    const Dense<T> y = factors.solve_transposed(seed);
    if (d_a.data()) {
        const Dense<T> solution = x;
        factors.add_product(d_a, -y, solution);
        if (answer == Answer::LeastSquares)
            factors.add_product(d_a, b - factors.times(solution), factors.solve(y, nullptr));
        if (answer == Answer::MinimumNorm)
            factors.add_product(d_a, factors.solve_transposed(solution), seed - factors.transposed_times(y));
    }
    if (d_b.data()) d_b += y;
}

}  // namespace detail

/// x = solver.solve(b). The matrix is not read: it only says whose adjoint the reverse adds to.
template <class T, class Matrix, class Right, class Solution>
void solve(const Factors<T>* factors, const Matrix& /*a*/, const Right& b, Solution&& x) {
    if (x.size() > 0) detail::to_write(x) = factors->solve(detail::to_read(b), nullptr);
}

/// Throws std::domain_error where there is no derivative. `b` is read only for least squares.
template <class T, class MatrixAdjoint, class Right, class RightAdjoint, class Solution, class SolutionAdjoint>
void solve_reverse(const Factors<T>* factors, MatrixAdjoint&& d_a, const Right& b, RightAdjoint&& d_b,
                   const Solution& x, SolutionAdjoint&& d_x) {
    detail::reverse_solve<T>(*factors, detail::to_write(d_a), detail::to_read(b), detail::to_write(d_b),
                             detail::to_read(x), detail::to_write(d_x));
}

}  // namespace adjoin
