// The gradient descent that particle and saddle prescribe, and the two ways to find a gradient.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace descent {

template <std::size_t n>
using Vector = std::array<double, n>;

template <std::size_t n>
double length(const Vector<n>& v) {
    double sum = 0;
    for (const double entry : v) sum += entry * entry;
    return std::sqrt(sum);
}

/// One sweep of `jvp(x, direction, slope)` for each coordinate.
template <std::size_t n, class Jvp>
Vector<n> forward_gradient(const Vector<n>& x, const Jvp& jvp) {
    Vector<n> gradient{};
    for (std::size_t i = 0; i < n; ++i) {
        Vector<n> direction{};
        direction[i] = 1;
        jvp(x, direction, gradient[i]);
    }
    return gradient;
}

/// One sweep of `grad(x, gradient)`.
template <std::size_t n, class Grad>
Vector<n> reverse_gradient(const Vector<n>& x, const Grad& grad) {
    Vector<n> gradient{};
    grad(x, gradient);
    return gradient;
}

/// The rate doubles after ten steps down in a row, and halves when a step would not go down.
template <std::size_t n, class Cost, class Gradient>
Vector<n> argmin(Vector<n> x, const Cost& cost_at, const Gradient& gradient_at) {
    const double tolerance = 1e-5;
    double rate = 1e-5;
    int streak = 0;
    double cost = cost_at(x);
    Vector<n> gradient = gradient_at(x);
    // A NaN ends the loop too.
    while (length(gradient) > tolerance && rate * length(gradient) > tolerance) {
        Vector<n> next = x;
        for (std::size_t i = 0; i < n; ++i) next[i] -= rate * gradient[i];
        const double next_cost = cost_at(next);
        if (next_cost < cost) {
            x = next;
            cost = next_cost;
            gradient = gradient_at(x);
            if (++streak < 10) continue;
            rate *= 2;
        } else {
            rate /= 2;
        }
        streak = 0;
    }
    return x;
}

}  // namespace descent
