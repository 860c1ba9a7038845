// Checks a jvp and an hvp against extrapolated differences of the original function.
#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "differences.hpp"

namespace test {

/// The derivative of `f(x)` by one element and along a direction.
template <class Function>
double curvature_of(Function f, const std::vector<double>& x, std::size_t element,
                    const std::vector<double>& direction) {
    const auto at = [&](double across, double along) {
        std::vector<double> moved = x;
        for (std::size_t i = 0; i < x.size(); ++i) moved[i] += along * direction[i];
        moved[element] += across;
        return f(moved.data());
    };
    const auto difference = [&](double h) { return (at(h, h) - at(h, -h) - at(-h, h) + at(-h, -h)) / (4 * h * h); };
    constexpr double step = 2e-3;
    return (4 * difference(step / 2) - difference(step)) / 3;
}

/// For `double f(const double* x, int which)`, with each number below `count`.
template <class Function, class Jvp, class Hvp>
void expect_second_differences(Function f, Jvp jvp, Hvp hvp, int count, std::vector<double> x) {
    std::vector<double> direction(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) direction[i] = std::cos(static_cast<double>(i * i + 1));
    for (int which = 0; which < count; ++which) {
        const std::string name = "function " + std::to_string(which);
        const auto chosen = [&](const double* point) { return f(point, which); };
        std::vector<double> gradient(x.size());
        std::vector<double> product(x.size());
        double slope = 0;
        for (std::size_t i = 0; i < x.size(); ++i) {
            gradient[i] = slope_of([&] { return chosen(x.data()); }, x[i]);
            product[i] = curvature_of(chosen, x, i, direction);
            slope += gradient[i] * direction[i];
        }

        double tangent = 1;
        expect_near(name + ": value of the jvp", jvp(x.data(), which, direction.data(), tangent), chosen(x.data()));
        expect_near(name + ": tangent", tangent, slope, differences_tolerance);
        std::vector<double> d_x(x.size());
        std::vector<double> hv_x(x.size());
        expect_near(name + ": value of the hvp", hvp(x.data(), which, direction.data(), d_x.data(), hv_x.data()),
                    chosen(x.data()));
        expect_all(name + ": gradient", d_x, gradient, differences_tolerance);
        expect_all(name + ": product", hv_x, product, 1e-5);
    }
}

}  // namespace test
