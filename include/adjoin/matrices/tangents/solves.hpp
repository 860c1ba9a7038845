// The forward rule of a solve, dense or sparse. See Note [Matrix rules].
//
// With p the pseudo-inverse, e the tangent of the matrix, r = b - a x and y = p' x:
//     dot_x = p (dot_b - e x) + p p' e' r + (1 - p a) e' y.
// The second term vanishes unless the matrix is tall, and the third unless it is wide.
#pragma once

#include <Eigen/Core>

#include "../operands.hpp"
#include "../solves.hpp"

namespace adjoin {
namespace detail {

/// The arguments of a solve, and their tangents.
template <class T>
struct MovingSystem {
    const Factors<T>* factors;
    Strided<const T> dot_a;
    Strided<const T> b;
    Strided<const T> dot_b;
    Dense<T> x;

    bool has_moving_matrix() const { return dot_a.data() && dot_a.size() > 0; }
    Dense<T> moved(const Dense<T>& right) const { return factors->multiply(dot_a, right, false); }
    Dense<T> moved_transposed(const Dense<T>& right) const { return factors->multiply(dot_a, right, true); }
    Dense<T> residual() const { return b - factors->times(x); }
    Dense<T> right_side() const { return part_of<T>(dot_b) - moved(x); }
};

template <class T>
Dense<T> advance_solve(const MovingSystem<T>& system) {
    const Factors<T>& factors = *system.factors;
    const Answer answer = factors.answer();
    const bool matrix_moves = !is_zero(system.dot_a);
    if (!has_derivative(answer, matrix_moves))
        return Dense<T>::Constant(system.x.rows(), system.x.cols(), no_derivative<T>);
    if (!matrix_moves) return factors.solve_again(part_of<T>(system.dot_b));
    Dense<T> right = system.right_side();
    if (answer == Answer::LeastSquares) right += factors.solve_transposed(system.moved_transposed(system.residual()));
    if (answer != Answer::MinimumNorm) return factors.solve_again(right);
    const Dense<T> sideways = system.moved_transposed(factors.solve_transposed(system.x));
    return sideways + factors.solve_again(right - factors.times(sideways));
}

template <class T>
struct SystemAdjoints {
    Strided<T> a, dot_a, b, dot_b, x;
};

template <class T>
void reverse_advance_solve(const MovingSystem<T>& system, const SystemAdjoints<T>& d, const Dense<T>& dot_x,
                           const Dense<T>& seed) {
    const Factors<T>& factors = *system.factors;
    const Answer answer = factors.answer();
    require_derivative(answer, system.has_moving_matrix());
    const Dense<T> u = factors.solve_transposed(seed);
    add<T>(d.dot_b, u);
    if (!system.has_moving_matrix()) return;
    const auto add_outer = [&](const Strided<T>& sum, const Dense<T>& left, const Dense<T>& right) {
        if (sum.data()) factors.add_product(sum, left, right);
    };
    add_outer(d.dot_a, -u, system.x);
    add_outer(d.a, -u, dot_x);
    Dense<T> d_x = -system.moved_transposed(u);
    if (answer == Answer::LeastSquares) {
        const Dense<T> v = factors.solve_again(u);
        const Dense<T> d_residual = system.moved(v);
        add_outer(d.dot_a, system.residual(), v);
        add_outer(d.a, system.right_side() - factors.times(dot_x), v);
        add_outer(d.a, -d_residual, system.x);
        add<T>(d.b, d_residual);
        d_x -= factors.transposed_times(d_residual);
    }
    if (answer == Answer::MinimumNorm) {
        const Dense<T> y = factors.solve_transposed(system.x);
        const Dense<T> v = seed - factors.transposed_times(u);
        const Dense<T> through_y = factors.solve_again(system.moved(v));
        add_outer(d.dot_a, y, v);
        add_outer(d.a, factors.solve_transposed(dot_x - system.moved_transposed(y)), v);
        add_outer(d.a, -y, through_y);
        d_x += through_y;
    }
    add<T>(d.x, d_x);
}

}  // namespace detail

template <class T, class A, class DotA, class B, class DotB, class X, class DotX>
void solve_tangent(const Factors<T>* factors, const A& /*a*/, const DotA& dot_a, const B& b, const DotB& dot_b,
                   const X& x, DotX&& dot_x) {
    using detail::to_read;
    if (x.size() == 0) return;
    detail::to_write(dot_x) =
        detail::advance_solve<T>({factors, to_read(dot_a), to_read(b), to_read(dot_b), to_read(x)});
}

/// Throws std::domain_error where there is no derivative.
template <class T, class DA, class DotA, class DDotA, class B, class DB, class DotB, class DDotB, class X, class DX,
          class DotX, class DDotX>
void solve_tangent_reverse(const Factors<T>* factors, DA&& d_a, const DotA& dot_a, DDotA&& d_dot_a, const B& b,
                           DB&& d_b, const DotB& dot_b, DDotB&& d_dot_b, const X& x, DX&& d_x, const DotX& dot_x,
                           DDotX&& d_dot_x) {
    using detail::to_read, detail::to_write;
    if (detail::is_zero(to_read(d_dot_x))) return;
    detail::reverse_advance_solve<T>(
        {factors, to_read(dot_a), to_read(b), to_read(dot_b), to_read(x)},
        {to_write(d_a), to_write(d_dot_a), to_write(d_b), to_write(d_dot_b), to_write(d_x)}, to_read(dot_x),
        detail::consume<T>(to_write(d_dot_x)));
}

}  // namespace adjoin
