// One forward run, and many reverse ones.
// adjoin: -f step --wrt x,state --emit pullback --size x=n,y=n
// adjoin: -f ends --wrt v --emit pullback
#pragma once
#include <array>
#include <vector>

inline int runs = 0;

inline double step(const double* x, int n, float& state, double* y) {
    ++runs;
    for (int i = 0; i < n; ++i) y[i] = x[i] * x[i] * state;
    state *= 3;
    return x[0] * x[1];
}

inline std::array<double, 2> ends(const std::vector<double>& v) { return {v.front() * v.back(), v.back()}; }

#ifdef DERIVATIVES
#include <stdexcept>

#include DERIVATIVES
#include "expect.hpp"

int main() {
    using namespace test;
    adjoin::Pullback<double*, float&, double*, double> back;
    double d_x[2] = {}, d_y[2] = {1, 10};
    float d_state = 2;
    expect("an empty one", !back && throws<std::logic_error>([&] { back(d_x, d_state, d_y, 1); }));
    {
        std::vector<double> x = {2, 3}, y(2);
        float state = 5;
        const double value = step_pullback(x.data(), 2, state, y.data(), back);
        expect_all("the forward run", {value, state, y[0], y[1]}, {6, 15, 20, 45});
    }
    back(d_x, d_state, d_y, 100);
    expect_all("after the arguments are gone", {d_x[0], d_x[1], d_state, d_y[0], d_y[1]}, {320, 500, 6 + 94, 0, 0});
    d_state = 0;
    back(d_x, d_state, d_y, 1);
    expect_all("a second sweep adds", {d_x[0], d_x[1], d_state}, {323, 502, 0});
    expect("the function ran once", runs == 1);

    adjoin::Pullback<std::vector<double>&, std::array<double, 2>> first, second;
    ends_pullback({2, 3, 5}, first);
    ends_pullback({7}, second);
    std::vector<double> d_v(3), d_one(1);
    first(d_v, {1, 10});
    second(d_one, {1, 10});
    expect_all("each has its own recording", {d_v[0], d_v[1], d_v[2], d_one[0]}, {5, 0, 12, 24});
    expect("a wrong size", throws<std::out_of_range>([&] { first(d_one, {1, 1}); }) && d_one[0] == 24);
    return verdict();
}
#endif
