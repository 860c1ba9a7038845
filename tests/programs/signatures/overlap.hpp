// Arguments that overlap, wholly or with a shift.
// adjoin: -f square_into --wrt x --emit vjp
// adjoin: -f scale_then_read --wrt a,b
#pragma once

inline void square_into(const double* x, double* y, int n) {
    for (int i = 0; i < n; ++i) y[i] = x[i] * x[i];
}

inline double scale_then_read(double& a, const double& b) {
    a *= 3;
    return a * b;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    std::vector<double> x{2, 3, 4}, d_x{1, 10, 100};
    square_into_vjp(x.data(), x.data(), 3, d_x.data(), d_x.data());
    test::expect_all("in place", x, {4, 9, 16});
    test::expect_all("in place: adjoints", d_x, {4, 60, 800});

    // With y = x + 1, the array becomes t, t^2, t^4.
    x = {2, 3, 4};
    d_x = {1, 10, 100};
    square_into_vjp(x.data(), x.data() + 1, 2, d_x.data(), d_x.data() + 1);
    test::expect_all("shifted", x, {2, 4, 16});
    test::expect_all("shifted: adjoints", d_x, {1 + 10 * 4 + 100 * 32, 0, 0});

    double a = 2, d_a = 0, d_b = 0;
    test::expect_near("apart", scale_then_read_grad(a, 5, d_a, d_b), 30);
    test::expect_all("apart: gradient", {d_a, d_b}, {15, 6});
    a = 2;
    d_a = 0;
    test::expect_near("together", scale_then_read_grad(a, a, d_a, d_a), 36);
    test::expect_near("together: gradient", d_a, 36);
    return test::verdict();
}
#endif
