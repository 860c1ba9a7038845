// The signatures of a jvp and an hvp, and what becomes of their tangents.
// adjoin: -f step --wrt x,dt --emit jvp --fallback=none
// adjoin: -f shifted --wrt x --emit jvp --fallback=none
// adjoin: -f worn --wrt v --emit jvp,vjp,hvp --fallback=none
// adjoin: -f squares --wrt v --emit jvp --fallback=none
// adjoin: -f grown --wrt a --emit jvp --fallback=none
// adjoin: -f Spring::energy --wrt this.stiffness,length --emit jvp,hvp --fallback=none
// adjoin: -f in_place --wrt x --emit hvp --fallback=none
// adjoin: -f softened --wrt spring.stiffness --emit jvp,vjp --fallback=none
// adjoin: -f special --wrt a,b --emit hvp --fallback=none
// adjoin: -f saturated --wrt a --emit jvp,hvp --fallback=none
// adjoin: -f power --wrt a --emit jvp,hvp --fallback=none
// builds: default native
#pragma once
#include <cmath>
#include <vector>

inline void step(const double* x, double dt, double* y) {
    y[0] = x[0] + dt * x[1];
    y[1] *= x[0];
}

inline void shifted(const double* x, const double* constants, double* y) {
    y[0] = x[0] * x[0];
    y[1] = 3 * constants[0];
}

inline double worn(std::vector<double> v) {
    v[0] *= v[1];
    return v[0] * v[1];
}

struct Squares {
    int count;
    std::vector<double> all, ones;
};
inline Squares squares(const std::vector<double>& v) {
    Squares result = {static_cast<int>(v.size()), v, std::vector<double>(2, 1.0)};
    for (double& each : result.all) each *= each;
    return result;
}

inline void grown(double a, std::vector<double>& v) { v.push_back(a * v[0]); }

struct Spring {
    double rest, stiffness;
    double energy(double length) const { return stiffness * (length - rest) * (length - rest); }
};

inline double softened(Spring spring) {
    spring.stiffness *= spring.stiffness;
    return spring.stiffness * spring.rest;
}

inline double last_product = 0;
inline double in_place(double* x) {
    x[0] *= x[1];
    last_product = x[0] * x[0];
    return last_product;
}

inline double special(double a, float b) { return std::lgamma(a) + std::pow(a, double(b)); }

inline double saturated(double a) {
    [[maybe_unused]] const double unused = std::sqrt(-a);
    return 1 / (1 + std::exp(1000 * a)) + a * a;
}

inline double power(double a, int n) { return n == 0 ? 1 : a * power(a, n - 1); }

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

using test::expect_all;
using Vector = std::vector<double>;

void check_outputs() {
    Vector x = {2, 3}, y = {0, 5}, dot_x = {1, 10}, dot_y = {99, 100};
    double dot_dt = 1000;
    step_jvp(x.data(), 0.5, y.data(), dot_x.data(), dot_dt, dot_y.data());
    expect_all("outputs", y, {3.5, 10});
    expect_all("their tangents", dot_y, {3006, 205});
    expect_all("those of inputs", {dot_x[0], dot_x[1], dot_dt}, {1, 10, 1000});

    shifted_jvp(x.data(), y.data(), y.data(), dot_x.data(), dot_y.data());
    expect_all("a constant that has been overwritten", dot_y, {4, 12});
    shifted_jvp(x.data(), x.data() + 1, y.data(), dot_x.data(), dot_y.data());
    expect_all("a constant within an input", dot_y, {4, 0});

    Vector v = {2}, dot_v = {1, 0};
    double dot_a = 10;
    grown_jvp(3, v, dot_a, dot_v);
    expect_all("a vector that grows", dot_v, {1, 23});
}

// v0 v1^2
void check_copies() {
    Vector v = {2, 3}, dot_v = {1, 10}, d_v = {100, 100}, hv = {0, 0};
    double slope = 0;
    test::expect_near("value", worn_jvp(v, dot_v, slope), 18);
    test::expect_near("slope", slope, 129);
    worn_vjp(v, d_v, 1);
    expect_all("the adjoint of a copy is added to", d_v, {109, 112});
    worn_hvp(v, dot_v, d_v, hv);
    expect_all("gradient", d_v, {118, 124});
    expect_all("product", hv, {60, 46});
    expect_all("the tangent of a copy stays", dot_v, {1, 10});

    Squares dot_result = {};
    expect_all("object", squares_jvp(v, dot_v, dot_result).all, {4, 9});
    expect_all("its tangent", dot_result.all, {4, 60});
    expect_all("its constants", dot_result.ones, {0, 0});
}

void check_fields() {
    const Spring spring = {1, 3};
    double dot_k = 1, dot_length = 10, slope = 0, d_k = 0, d_length = 0, hv_k = 0, hv_length = 0;
    energy_jvp(spring, 3, dot_k, dot_length, slope);
    energy_hvp(spring, 3, dot_k, dot_length, d_k, d_length, hv_k, hv_length);
    expect_all("fields", {slope, d_k, d_length, hv_k, hv_length}, {124, 4, 12, 40, 64});
    softened_jvp({2, 3}, dot_k, slope);
    softened_vjp({2, 3}, d_k, 1);
    expect_all("a field of a copy", {slope, dot_k, d_k}, {12, 1, 16});
}

// x0^2 x1^2
void check_writes() {
    Vector x = {2, 3}, direction = {1, 10}, d_x = {0, 0}, hv = {0, 0};
    in_place_hvp(x.data(), direction.data(), d_x.data(), hv.data());
    expect_all("state", {x[0], x[1], last_product, direction[0], direction[1]}, {6, 3, 36, 1, 10});
    expect_all("gradient through the caller's memory", d_x, {36, 24});
    expect_all("product through the caller's memory", hv, {258, 104});
}

void check_math() {
    double one = 1, d_a = 0, hv_a = 0, slope = 0;
    float zero = 0, d_b = 0, hv_b = 0;
    special_hvp(1, 3, one, zero, d_a, d_b, hv_a, hv_b);
    expect_all("trigamma and pow", {hv_a, hv_b}, {M_PI * M_PI / 6 + 6, 1});
    d_a = hv_a = 0;
    saturated_jvp(2, one, slope);
    saturated_hvp(2, one, d_a, hv_a);
    expect_all("zero beats infinity", {slope, d_a, hv_a}, {4, 4, 2});
    d_a = hv_a = 0;
    power_jvp(2, 4, one, slope);
    power_hvp(2, 4, one, d_a, hv_a);
    expect_all("recursion", {slope, d_a, hv_a}, {32, 32, 48});
}

int main() {
    check_outputs();
    check_copies();
    check_fields();
    check_writes();
    check_math();
    return test::verdict();
}
#endif
