// Checks gradients against extrapolated central differences of the original function.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "expect.hpp"

namespace test {

/// The derivative of `f()` with respect to a number that it reads.
template <class Function>
double slope_of(Function f, double& input) {
    const double start = input;
    const auto difference = [&](double step) {
        input = start + step;
        const double above = f();
        input = start - step;
        const double below = f();
        input = start;
        return (above - below) / (2 * step);
    };
    constexpr double step = 2e-4;
    return (4 * difference(step / 2) - difference(step)) / 3;
}

inline constexpr double differences_tolerance = 1e-7;

/// For `double f(const double* x, int which)`, with each number below `count`.
template <class Function, class Gradient>
void expect_differences(Function f, Gradient gradient, int count, std::vector<double> x) {
    for (int which = 0; which < count; ++which) {
        const std::string name = "function " + std::to_string(which);
        std::vector<double> got(x.size());
        expect_near(name + ": value", gradient(x.data(), which, got.data()), f(x.data(), which), 1e-11);
        std::vector<double> want;
        want.reserve(x.size());
        for (double& input : x) want.push_back(slope_of([&] { return f(x.data(), which); }, input));
        expect_all(name, got, want, differences_tolerance);
    }
}

}  // namespace test
