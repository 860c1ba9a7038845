// Dual numbers: a way to differentiate that shares nothing with Adjoin.
#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "expect.hpp"

namespace test {

struct Dual {
    double value, slope;

    // NOLINTNEXTLINE(google-explicit-constructor): constants stand in formulas as they are.
    Dual(double number = 0, double tangent = 0) : value(number), slope(tangent) {}

    friend Dual operator-(Dual a) { return {-a.value, -a.slope}; }
    friend Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
    friend Dual operator-(Dual a, Dual b) { return a + -b; }
    friend Dual operator*(Dual a, Dual b) { return {a.value * b.value, a.slope * b.value + a.value * b.slope}; }
    friend Dual operator/(Dual a, Dual b) {
        return {a.value / b.value, (a.slope * b.value - a.value * b.slope) / (b.value * b.value)};
    }
    Dual& operator+=(Dual b) { return *this = *this + b; }
    Dual& operator-=(Dual b) { return *this = *this - b; }
    Dual& operator*=(Dual b) { return *this = *this * b; }
    Dual& operator/=(Dual b) { return *this = *this / b; }
    friend bool operator<(Dual a, Dual b) { return a.value < b.value; }
    friend bool operator>(Dual a, Dual b) { return a.value > b.value; }

    friend Dual sqrt(Dual a) { return {std::sqrt(a.value), a.slope / (2 * std::sqrt(a.value))}; }
    friend Dual fabs(Dual a) { return a.value < 0 ? -a : a; }
    friend Dual exp(Dual a) { return {std::exp(a.value), a.slope * std::exp(a.value)}; }
    friend Dual log(Dual a) { return {std::log(a.value), a.slope / a.value}; }
    friend Dual sin(Dual a) { return {std::sin(a.value), a.slope * std::cos(a.value)}; }
    friend Dual cos(Dual a) { return {std::cos(a.value), -a.slope * std::sin(a.value)}; }
    friend Dual tanh(Dual a) { return {std::tanh(a.value), a.slope / std::pow(std::cosh(a.value), 2)}; }
};

/// Checks `add_gradient(x, arguments..., d_x)` against `model(x, arguments...)` on dual numbers. The gradient
/// starts from ones, because it must be added.
template <class Model, class Gradient, class... Arguments>
void expect_gradient(const std::string& what, Model model, Gradient add_gradient, const std::vector<double>& x,
                     const Arguments&... arguments) {
    std::vector<Dual> duals(x.begin(), x.end());
    std::vector<double> want;
    for (Dual& input : duals) {
        input.slope = 1;
        want.push_back(1 + model(duals.data(), arguments...).slope);
        input.slope = 0;
    }
    std::vector<double> got(x.size(), 1);
    const double value = add_gradient(x.data(), arguments..., got.data());
    expect_near(what + ": value", value, model(duals.data(), arguments...).value, 1e-11);
    expect_all(what + ": gradient", got, want, 1e-10);
}

}  // namespace test
