// The caller passes spans, tuples, optionals and smart pointers, and gets tuples back.
// adjoin: -f cubes --wrt x -- -std=c++20
// adjoin: -f squares --wrt x --emit vjp -- -std=c++20
// adjoin: -f mixed --wrt parts,scale -- -std=c++20
// adjoin: -f Handle::at --wrt this,x -- -std=c++20
// adjoin: -f both --wrt x --emit vjp -- -std=c++20
// adjoin: -f split --wrt x --emit vjp -- -std=c++20
// builds: c++20
#pragma once
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

inline double cube_sum(std::span<const double> x) {
    double sum = 0;
    for (const double each : x) sum += each * each * each;
    return sum;
}

inline double cubes(std::span<const double> x) { return cube_sum(x.first(1)) * cube_sum(x.subspan(1)); }

inline void squares(std::span<const double, 2> x, std::span<double> y) {
    for (std::size_t i = 0; i < y.size(); ++i) y[i] = x[i] * x[i];
}

inline double mixed(const std::tuple<double, int, std::vector<double>>& parts, std::optional<double> scale) {
    const auto& [first, index, rest] = parts;
    return first * rest[index] * scale.value_or(10);
}

struct State {
    double gain;
};
struct Handle {
    std::unique_ptr<State> own;
    std::shared_ptr<const State> shared;
    double at(double x) const { return own->gain * x * (shared ? shared->gain : 1); }
};

inline std::tuple<double, int, double> both(double x) { return {x * x, 3, x * x * x}; }
inline std::pair<double, std::vector<double>> split(double x) { return {2 * x, {x * x}}; }

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    const std::vector<double> x{1, 2, 3};
    std::vector<double> d_x(3);
    test::expect_near("span", cubes_grad(x, d_x), 35);
    test::expect_all("by a span", d_x, {105, 12, 27});

    const double pair[] = {2, 3};
    double y[2], d_pair[2] = {}, d_y[] = {1, 10};
    squares_vjp(pair, y, d_pair, d_y);
    test::expect_all("a span as an output", {y[1], d_pair[0], d_pair[1], d_y[1]}, {9, 4, 60, 0});

    std::tuple<double, int, std::vector<double>> d_parts{0, 0, {0, 0}};
    std::optional<double> d_scale = 0;
    test::expect_near("tuple", mixed_grad({2, 1, {3, 4}}, 5, d_parts, d_scale), 40);
    test::expect_all("by a tuple", {std::get<0>(d_parts), std::get<2>(d_parts)[1], *d_scale}, {20, 10, 8});
    test::expect_near("no value", mixed_grad({2, 1, {3, 4}}, std::nullopt, d_parts, d_scale), 80);
    test::expect_near("no value, no derivative", *d_scale, 8);

    const Handle handle{std::make_unique<State>(2), std::make_shared<State>(3)};
    Handle d_handle{std::make_unique<State>(0), std::make_shared<State>(0)};
    double d_t = 0;
    test::expect_near("smart pointers", at_grad(handle, 5, d_handle, d_t), 30);
    test::expect_all("by smart pointers", {d_handle.own->gain, d_handle.shared->gain, d_t}, {15, 10, 6});

    d_t = 0;
    test::expect_near("tuple result", std::get<2>(both_vjp(2, d_t, {1, 0, 10})), 8);
    test::expect_near("tuple seed", d_t, 124);
    d_t = 0;
    test::expect_near("pair result", split_vjp(3, d_t, {1, {10}}).second[0], 9);
    test::expect_near("pair seed", d_t, 62);
    return test::verdict();
}
#endif
