// Dense Jacobians and Hessians.
// adjoin: -f tall --wrt x --emit jacobian --size x=2,y=n --fallback=none
// adjoin: -f wide --wrt x,gain --emit jacobian --fallback=none
// adjoin: -f turned --wrt point --emit jacobian --fallback=none
// adjoin: -f advance --wrt state --emit jacobian --fallback=none
// adjoin: -f cubic --wrt x,model.weights --emit hessian --size x=n --fallback=none
// adjoin: -f noisy --wrt x --emit jacobian,hessian --fallback=none
// adjoin: -f filled --wrt a --emit jacobian --fallback=none
#pragma once
#include <array>
#include <random>
#include <vector>

inline void tall(const double* x, int n, double* y) {
    for (int i = 0; i < n; ++i) y[i] = i * x[0] + x[0] * x[1];
}

inline float wide(const std::vector<float>& x, float gain) { return gain * (x[0] + 2 * x[1] * x[2]); }

struct Point {
    double x, y;
};
inline std::vector<Point> turned(const Point& point) { return {{-point.y, point.x}, {point.x * point.y, 1}}; }

inline void advance(std::array<double, 2>& state, int& steps) {
    state = {state[0] * state[1], state[1] + steps};
    ++steps;
}

struct Model {
    int power;
    double weights[2];
};
inline double cubic(const double* x, int n, const Model& model, double* work) {
    static_cast<void>(work);
    double sum = 0;
    for (int i = 0; i < n; ++i) sum += model.weights[i] * x[i] * x[i] * x[i];
    return sum;
}

inline double noisy(const double (&x)[2], std::minstd_rand& engine) { return x[0] * x[1] * double(engine() % 7); }

inline void filled(double a, std::vector<double>& y) { y.assign(2, a * a); }

#ifdef DERIVATIVES
#include <stdexcept>

#include DERIVATIVES
#include "expect.hpp"

using test::expect_all;
using Vector = std::vector<double>;

void check_shapes() {
    Vector x = {2, 3, 0, 0}, y(3), by_x(6);
    tall_jacobian(x.data(), 3, y.data(), by_x.data());
    expect_all("outputs", y, {6, 8, 10});
    expect_all("by columns", by_x, {3, 2, 4, 2, 5, 2});
    test::expect("overlap", test::throws<std::invalid_argument>([&] { tall_jacobian(x.data(), 3, &x[1], by_x.data()); }));

    by_x.resize(3);
    double by_gain = 0;
    test::expect_near("result", wide_jacobian({1, 2, 3}, 2, by_x.data(), &by_gain), 26);
    expect_all("by rows", {by_x[0], by_x[1], by_x[2], by_gain}, {2, 12, 8, 13});
    wide_jacobian({1, 1, 1}, 2, nullptr, &by_gain);
    test::expect_near("one block", by_gain, 3);
    test::expect_near("no block", wide_jacobian({1, 1, 1}, 2, nullptr, nullptr), 6);

    Vector by_point(8);
    test::expect_near("object", turned_jacobian({2, 3}, by_point.data())[1].x, 6);
    expect_all("rows of an object", by_point, {0, -1, 1, 0, 3, 2, 0, 0});

    Vector by_a(2);
    test::expect("a size that changes", test::throws<std::invalid_argument>([&] { filled_jacobian(3, y, by_a.data()); }));
    filled_jacobian(3, y, by_a.data());
    expect_all("a size that stays", by_a, {6, 6});
}

void check_state() {
    std::array<double, 2> state = {2, 3};
    int steps = 5;
    Vector matrix(4);
    advance_jacobian(state, steps, matrix.data());
    expect_all("one step", {state[0], state[1], double(steps)}, {6, 8, 6});
    expect_all("in place", matrix, {3, 2, 0, 1});

    std::minstd_rand engine, other;
    const double x[] = {2, 3};
    double d_x[] = {1, 1};
    const double draw = double(other() % 7);
    noisy_hessian(x, engine, d_x, matrix.data());
    test::expect("one draw", engine == other && draw != 0);
    expect_all("the same draw in each sweep", matrix, {0, draw, draw, 0});
    expect_all("the gradient is added once", {d_x[0], d_x[1]}, {1 + 3 * draw, 1 + 2 * draw});
}

void check_hessian() {
    Vector x = {2, 3}, d_x(2), matrix(16);
    double d_weights[2] = {};
    test::expect_near("value", cubic_hessian(x.data(), 2, {3, {1, 10}}, nullptr, d_x.data(), d_weights, matrix.data()), 278);
    expect_all("gradient", {d_x[0], d_x[1], d_weights[0], d_weights[1]}, {12, 270, 8, 27});
    expect_all("Hessian", matrix, {12, 0, 12, 0, 0, 180, 0, 27, 12, 0, 0, 0, 0, 27, 0, 0});
}

int main() {
    check_shapes();
    check_state();
    check_hessian();
    return test::verdict();
}
#endif
