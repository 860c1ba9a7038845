// The adjoints of outputs are consumed, with and without a result.
// adjoin: -f polar --wrt radius,angle --emit vjp
// adjoin: -f running_products --wrt x --emit grad,vjp
// adjoin: -f clip --wrt x --emit vjp
#pragma once
#include <cmath>
#include <vector>

inline void polar(double radius, double angle, double& x, double& y) {
    x = radius * std::cos(angle);
    y = radius * std::sin(angle);
}

inline double running_products(const double* x, int n, double* y) {
    y[0] = x[0];
    for (int i = 1; i < n; ++i) y[i] = y[i - 1] * x[i];
    return 2 * y[n - 1];
}

inline int clip(const std::vector<double>& x, std::vector<double>& y) {
    int clipped = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        y[i] = x[i] > 2 ? 4 : x[i] * x[i];
        clipped += x[i] > 2;
    }
    return clipped;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    const double c = std::cos(0.5), s = std::sin(0.5);
    double px = 0, py = 0, d_radius = 1, d_angle = 0, d_px = 3, d_py = 5;
    polar_vjp(2, 0.5, px, py, d_radius, d_angle, d_px, d_py);
    test::expect_all("polar", {px, py}, {2 * c, 2 * s});
    test::expect_all("polar adjoints", {d_radius, d_angle, d_px, d_py}, {1 + 3 * c + 5 * s, 10 * c - 6 * s, 0, 0});

    const std::vector<double> x{2, 3, 4};
    std::vector<double> y(3), d_x(3), d_y{1, 10, 100};
    test::expect_near("result", running_products_vjp(x.data(), 3, y.data(), d_x.data(), d_y.data(), 0.5), 48);
    test::expect_all("y", y, {2, 6, 24});
    test::expect_all("d_x", d_x, {1 + 10 * 3 + 101 * 12, 10 * 2 + 101 * 8, 101 * 6});
    test::expect_all("d_y", d_y, {0, 0, 0});

    y = d_x = {0, 0, 0};
    running_products_grad(x.data(), 3, y.data(), d_x.data());
    test::expect_all("grad writes outputs too", y, {2, 6, 24});
    test::expect_all("grad", d_x, {24, 16, 12});

    d_x = {0, 0, 0};
    d_y = {1, 10, 100};
    test::expect("an integer result has no seed", clip_vjp({1, 3, -2}, y, d_x, d_y) == 1);
    test::expect_all("clipped", y, {1, 4, 4});
    test::expect_all("clipped d_x", d_x, {2, 0, -400});
    test::expect_all("clipped d_y", d_y, {0, 0, 0});
    return test::verdict();
}
#endif
