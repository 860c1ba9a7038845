// The jvp and the hvp of retyped code: each operation's curvature, and what the added parameters mean.
// adjoin: -f pick --wrt x --emit grad,jvp,hvp --fallback=always
// adjoin: -f advance --wrt x,dt --emit jvp --fallback=always
// adjoin: -f energy --wrt body.mass,scale --emit hvp --fallback=always
// adjoin: -f coupled --wrt a,b --emit hvp --fallback=always
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <random>
#include <vector>

inline double phase_shift = 0.25;

inline double unary(double t) {
    using namespace std;
    return sqrt(t) + cbrt(t) + exp(t) + exp2(t) + expm1(t) + log(t) + log2(t) + log10(t) + log1p(t) + sin(t) + cos(t) +
           tan(t) + asin(t) + 2 * acos(t) + atan(t) + sinh(t) + cosh(t) + tanh(t) + asinh(t) + acosh(t + 1) + atanh(t) +
           erf(t) + 2 * erfc(t) + lgamma(t) + tgamma(t) + fabs(-t) * floor(t + 2);
}

inline double binary(double a, double b) {
    using namespace std;
    return pow(2 * a, -b) + atan2(a, 3 * b) + hypot(a, -b) + fmin(a, b) * fmax(a, b) + fdim(b, a) * fmod(b, a) +
           a / (2 * b) + 3 / a + pow(2, b) + fma(a, a, b) * ldexp(copysign(a, -b), 2) + max(a * b, 0.1);
}

inline double draws(double location, double spread) {
    std::mt19937 engine(1);
    return std::lognormal_distribution<double>(location, spread)(engine) +
           std::exponential_distribution<double>(spread)(engine);
}

// At the test's point, x[2] is zero.
inline double pick(const double* x, int which) {
    if (which == 0) return unary(x[0] * x[1]);
    if (which == 1) return binary(x[0], x[1]);
    if (which == 2) return draws(x[0], x[1]);
    if (which == 3) return std::hypot(x[2], 2 * x[2], x[1]) + std::pow(x[2], 2) + std::pow(x[2], 1) * x[0];
    if (which == 4) return std::sqrt(std::complex<double>(x[0], x[2])).real() + 0 * std::sqrt(x[2] * x[2]);
    const std::function<double(double)> wave = static_cast<double (*)(double)>(std::sin);
    return wave(x[0] * x[1] + phase_shift);
}

struct Report {
    float last;
    std::vector<double> squares;
};

inline int steps = 0;

inline Report advance(const double* x, double dt, double* y) {
    ++steps;
    dt *= 2;
    y[0] = y[0] * x[0] + dt;
    y[1] = 7;
    return {static_cast<float>(y[0]), {x[1] * x[1], dt * dt}};
}

struct Body {
    double speed, mass;
};

inline double energy(const Body& body, float scale) { return scale * body.mass * body.mass * body.speed; }

inline double coupled(const std::vector<double>& a, const std::vector<double>& b) { return a[0] * a[0] * b[0]; }

#ifdef DERIVATIVES
#include DERIVATIVES
#include "second_differences.hpp"

int main() {
    using test::expect_all;
    using Values = std::vector<double>;
    test::expect_differences(pick, pick_grad, 6, {0.6, 0.8, 0});
    test::expect_second_differences(pick, pick_jvp, pick_hvp, 6, {0.6, 0.8, 0});

    Values x = {2, 3}, y = {5, 6, 7}, dot_x = {1, 10}, dot_y = {100, 200, 300};
    double dot_dt = 1000;
    Report dot_report = {};
    const Report report = advance_jvp(x.data(), 0.5, y.data(), dot_x.data(), dot_dt, dot_y.data(), dot_report);
    test::expect("one run", steps == 1);
    expect_all("result", {report.last, report.squares[0], report.squares[1]}, {11, 9, 1});
    expect_all("its tangent", {dot_report.last, dot_report.squares.at(0), dot_report.squares.at(1)}, {2205, 60, 4000});
    expect_all("an output", dot_y, {2205, 0, 300});
    expect_all("inputs keep their tangents", {dot_x[0], dot_x[1], dot_dt}, {1, 10, 1000});

    advance_jvp(x.data(), 0.5, x.data(), dot_x.data(), dot_dt, dot_x.data(), dot_report);
    expect_all("in place", {dot_x[0], dot_x[1], dot_report.squares[0]}, {2004, 0, 0});

    double direction_mass = 1, d_mass = 1, hv_mass = 1;
    float direction_scale = 10, d_scale = 1, hv_scale = 1;
    energy_hvp({3, 2}, 5, direction_mass, direction_scale, d_mass, d_scale, hv_mass, hv_scale);
    expect_all("a field and a float", {direction_mass, direction_scale, d_mass, d_scale, hv_mass, hv_scale},
               {1, 10, 61, 13, 151, 13});

    const Values both = {3};
    Values along_a = {1}, along_b = {10}, d = {0}, hv_a = {0}, hv_b = {0};
    coupled_hvp(both, both, along_a, along_b, d, d, hv_a, hv_b);
    expect_all("one object with two directions", {d[0], hv_a[0], hv_b[0]}, {27, 66, 6});
    adjoin::release_memory();
    return test::verdict();
}
#endif
