// Every function of <cmath> with a rule, by each operand, against its closed form: alone and in lanes.
// adjoin: -f each --wrt x --emit vjp
// adjoin: -f all --wrt x
// ir shows: in_lanes
// builds: default native no-vectors
#pragma once
#include <cmath>

// X(a formula in t, its slope at t = 1/4)
#define FORMULAS(X) \
    X(std::sqrt(t), 0.5 / std::sqrt(t)) \
    X(std::cbrt(t), std::pow(t, -2.0 / 3) / 3) \
    X(std::exp(t), std::exp(t)) \
    X(std::exp2(t), std::log(2) * std::pow(2, t)) \
    X(std::expm1(t), std::exp(t)) \
    X(std::log(t), 1 / t) \
    X(std::log2(t), 1 / (t * std::log(2))) \
    X(std::log10(t), 1 / (t * std::log(10))) \
    X(std::log1p(t), 1 / (1 + t)) \
    X(std::sin(t), std::cos(t)) \
    X(std::cos(t), -std::sin(t)) \
    X(std::tan(t), std::pow(std::cos(t), -2)) \
    X(std::asin(t), std::pow(1 - t * t, -0.5)) \
    X(std::acos(t), -std::pow(1 - t * t, -0.5)) \
    X(std::atan(t), 1 / (1 + t * t)) \
    X(std::sinh(t), std::cosh(t)) \
    X(std::cosh(t), std::sinh(t)) \
    X(std::tanh(t), std::pow(std::cosh(t), -2)) \
    X(std::asinh(t), std::pow(t * t + 1, -0.5)) \
    X(std::acosh(t + 1), std::pow(t * t + 2 * t, -0.5)) \
    X(std::atanh(t), 1 / (1 - t * t)) \
    X(std::erf(t), 2 / std::sqrt(pi) * std::exp(-t * t)) \
    X(std::erfc(t), -2 / std::sqrt(pi) * std::exp(-t * t)) \
    X(std::lgamma(t), digamma) \
    X(std::tgamma(t), std::tgamma(t) * digamma) \
    X(std::fabs(-t), 1) \
    X(std::abs(-t), 1) \
    X(std::floor(t), 0) \
    X(std::ceil(t), 0) \
    X(std::trunc(t), 0) \
    X(std::round(t), 0) \
    X(std::rint(t), 0) \
    X(std::nearbyint(t), 0) \
    X(std::logb(t), 0) \
    X(std::pow(t, 2.5), 2.5 * t * std::sqrt(t)) \
    X(std::pow(-t, 3), -3 * t * t) \
    X(std::pow(3.0, t), std::log(3) * std::pow(3, t)) \
    X(std::atan2(t, -2.0), -2 / (4 + t * t)) \
    X(std::atan2(3.0, t), -3 / (9 + t * t)) \
    X(std::hypot(t, 2.0), t / std::sqrt(4 + t * t)) \
    X(std::hypot(3.0, t), t / std::sqrt(9 + t * t)) \
    X(std::fmin(t, 1.0), 1) \
    X(std::fmin(0.1, t), 0) \
    X(std::fmax(t, 1.0), 0) \
    X(std::fmax(0.1, t), 1) \
    X(std::fdim(t, 0.1), 1) \
    X(std::fdim(1.0, t), -1) \
    X(std::fmod(t, 0.1), 1) \
    X(std::fmod(1.2, t), -4) \
    X(std::remainder(t, 0.11), 1) \
    X(std::remainder(1.2, t), -5) \
    X(std::copysign(t, -1.0), -1) \
    X(std::copysign(2.0, t), 0) \
    X(std::nextafter(t, 1.0), 1) \
    X(std::fma(t, 2.0, 3.0), 2) \
    X(std::fma(5.0, t, 3.0), 5) \
    X(std::fma(5.0, 2.0, t), 1)

inline void each(const double* x, double* y) {
#define APPLY(formula, slope) { const double t = *x++; *y++ = formula; }
    FORMULAS(APPLY)
}

// Each formula has its own input, so that no error can hide behind another.
inline double all(const double* x, int stride, int rows) {
    double sum = 0;
    for (int row = 0; row < rows; ++row) {
        const double* next = x + row * stride;
#define ADD(formula, slope) { const double t = *next++; sum += formula; }
        FORMULAS(ADD)
    }
    return sum;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    const double t = 0.25, pi = std::acos(-1);
    // Gauss's value at 1/4.
    const double digamma = -0.57721566490153286 - pi / 2 - 3 * std::log(2);
    struct Row { std::string name; double value, slope; };
#define DESCRIBE(formula, slope) {#formula, formula, slope},
    const std::vector<Row> rows{FORMULAS(DESCRIBE)};
    const int count = static_cast<int>(rows.size()), copies = 9;

    const std::vector<double> x(count * copies, t);
    std::vector<double> y(count), d_y(count, 1), alone(count), in_lanes(x.size());
    each_vjp(x.data(), y.data(), alone.data(), d_y.data());
    const double sum = all_grad(x.data(), count, copies, in_lanes.data());
    test::expect_near("sum", sum, all(x.data(), count, copies));
    for (int i = 0; i < count; ++i) {
        test::expect_near(rows[i].name, y[i], rows[i].value);
        test::expect_near("slope of " + rows[i].name, alone[i], rows[i].slope);
        for (int copy = 0; copy < copies; ++copy)
            test::expect_near("in lanes, slope of " + rows[i].name, in_lanes[copy * count + i], rows[i].slope);
    }
    return test::verdict();
}
#endif
