// Checks derivatives against extrapolated central differences of the original function.
#pragma once

#include <cmath>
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

/// No entry is zero, and no two are alike.
inline std::vector<double> direction_for(const std::vector<double>& x) {
    std::vector<double> direction(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) direction[i] = std::cos(0.4 + 2.3 * static_cast<double>(i));
    return direction;
}

/// The derivative of `f(x)` along `direction_for(x)`.
template <class Function>
double slope_along(Function f, const std::vector<double>& x) {
    double distance = 0;
    return slope_of(
        [&] {
            std::vector<double> moved = direction_for(x);
            for (std::size_t i = 0; i < x.size(); ++i) moved[i] = x[i] + distance * moved[i];
            return f(moved.data());
        },
        distance);
}

/// For `double f(const double* x, rest...)`.
template <class Function, class Jvp, class... Rest>
void expect_jvp(const std::string& name, Function f, Jvp jvp, const std::vector<double>& x, const Rest&... rest) {
    std::vector<double> direction = direction_for(x);
    double got = NAN;
    expect_near(name + ": value of the jvp", jvp(x.data(), rest..., direction.data(), got), f(x.data(), rest...),
                1e-11);
    expect_near(name + ": jvp", got, slope_along([&](const double* at) { return f(at, rest...); }, x),
                differences_tolerance);
}

/// Against differences of a gradient that is checked itself.
template <class Gradient, class Hvp, class... Rest>
void expect_hvp(const std::string& name, Gradient gradient, Hvp hvp, const std::vector<double>& x,
                const Rest&... rest) {
    const auto gradient_at = [&](const double* at) {
        std::vector<double> slopes(x.size());
        gradient(at, rest..., slopes.data());
        return slopes;
    };
    std::vector<double> direction = direction_for(x);
    std::vector<double> slopes(x.size());
    std::vector<double> got(x.size());
    hvp(x.data(), rest..., direction.data(), slopes.data(), got.data());
    expect_all(name + ": gradient of the hvp", slopes, gradient_at(x.data()), 1e-9);
    std::vector<double> want(x.size());
    for (std::size_t i = 0; i < x.size(); ++i)
        want[i] = slope_along([&](const double* at) { return gradient_at(at)[i]; }, x);
    expect_all(name + ": hvp", got, want, 10 * differences_tolerance);
}

/// As `expect_differences`, and the jvp and the hvp too.
template <class Function, class Gradient, class Jvp, class Hvp>
void expect_differences(Function f, Gradient gradient, Jvp jvp, Hvp hvp, int count, const std::vector<double>& x) {
    expect_differences(f, gradient, count, x);
    for (int which = 0; which < count; ++which) {
        expect_jvp("function " + std::to_string(which), f, jvp, x, which);
        expect_hvp("function " + std::to_string(which), gradient, hvp, x, which);
    }
}

}  // namespace test
