// Runs a case at the point on the command line, for check_case.py.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace test {

inline void print_row(const std::vector<double>& row) {
    std::printf("\n@");
    for (const double entry : row) std::printf(" %.17g", entry);
    std::printf("\n");
}

inline std::vector<double> point_of(int argc, char** argv) {
    std::vector<double> point;
    for (int i = 1; i < argc; ++i) point.push_back(std::strtod(argv[i], nullptr));
    return point;
}

/// Prints three rows: the gradient by the jvp, an hvp, and the same product from differences of the gradient.
template <class Gradient, class Jvp, class Hvp>
void print_products(const std::vector<double>& point, Gradient add_gradient, Jvp jvp, Hvp hvp) {
    const std::size_t count = point.size();
    std::vector<double> slopes(count);
    std::vector<double> direction(count);
    for (std::size_t i = 0; i < count; ++i) {
        direction[i] = 1;
        jvp(point.data(), direction.data(), slopes[i]);
        direction[i] = 0;
    }
    for (std::size_t i = 0; i < count; ++i) direction[i] = std::cos(1.3 * static_cast<double>(i));
    std::vector<double> gradient(count);
    std::vector<double> product(count);
    hvp(point.data(), direction.data(), gradient.data(), product.data());
    std::vector<double> differenced(count);
    for (const double step : {1e-5, -1e-5}) {
        std::vector<double> moved = point;
        for (std::size_t i = 0; i < count; ++i) moved[i] += step * direction[i];
        gradient.assign(count, 0);
        add_gradient(moved.data(), gradient.data());
        for (std::size_t i = 0; i < count; ++i) differenced[i] += gradient[i] / (2 * step);
    }
    print_row(slopes);
    print_row(product);
    print_row(differenced);
}

/// Prints three rows: the values of the function and of two calls of its gradient, then the gradient as
/// each of those calls leaves it.
template <class Function, class Gradient>
void print_case(const std::vector<double>& point, Function function, Gradient add_gradient) {
    std::vector<double> once(point.size());
    const double first = add_gradient(point.data(), once.data());
    std::vector<double> twice = once;
    const double second = add_gradient(point.data(), twice.data());
    print_row({function(point.data()), first, second});
    print_row(once);
    print_row(twice);
}

}  // namespace test
