// A function that returns a struct or a vector takes a seed of the same type.
// adjoin: -f polar --wrt r,angle --emit vjp
// adjoin: -f squares --wrt x --emit vjp
#pragma once
#include <array>
#include <cmath>
#include <stdexcept>
#include <vector>

struct Point {
    std::array<double, 2> at;
    int quadrant;
};

inline Point polar(double r, double angle) { return {{r * std::cos(angle), r * std::sin(angle)}, angle < 1.57 ? 1 : 2}; }

inline std::vector<double> squares(const double* x, int n) {
    std::vector<double> result;
    for (int i = 0; i < n; ++i) result.push_back(x[i] * x[i]);
    return result;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    double d_r = 0, d_angle = 0;
    const Point point = polar_vjp(2, 0.5, d_r, d_angle, Point{{3, 5}, 0});
    test::expect_near("the point", point.at[1], 2 * std::sin(0.5));
    test::expect("its quadrant", point.quadrant == 1);
    test::expect_near("by r", d_r, 3 * std::cos(0.5) + 5 * std::sin(0.5));
    test::expect_near("by the angle", d_angle, -6 * std::sin(0.5) + 10 * std::cos(0.5));

    const double x[3] = {1, 2, 3};
    std::vector<double> d_x(3);
    test::expect_all("the squares", squares_vjp(x, 3, d_x.data(), {1, 10, 100}), {1, 4, 9});
    test::expect_all("by x", d_x, {2, 40, 600});
    bool has_thrown = false;
    try {
        squares_vjp(x, 3, d_x.data(), {1});
    } catch (const std::out_of_range&) {
        has_thrown = true;
    }
    test::expect("a short seed throws", has_thrown);
    return test::verdict();
}
#endif
