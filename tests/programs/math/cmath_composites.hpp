// Functions of <cmath> that have integer operands, several results or three operands.
// adjoin: -f by_exponent --wrt x
// adjoin: -f length --wrt x
// adjoin: -f classified --wrt x
#pragma once
#include <cmath>

inline double by_exponent(const double* x) { return std::ldexp(x[0], 3) + std::scalbn(x[1], -1); }

inline double length(const double* x) { return std::hypot(x[0], x[1], x[2]); }

inline double classified(double x) {
    if (std::isnan(x) || std::isinf(x) || !std::isfinite(x)) return 0;
    return (std::signbit(x) ? 2 : 3) * x * std::lround(x);
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    const std::vector<double> x{2, 3, 6};
    std::vector<double> d_x(3);
    test::expect_near("by exponent", by_exponent_grad(x.data(), d_x.data()), 17.5);
    test::expect_all("by exponent: gradient", d_x, {8, 0.5, 0});

    d_x = {0, 0, 0};
    test::expect_near("length", length_grad(x.data(), d_x.data()), 7);
    test::expect_all("length: gradient", d_x, {2.0 / 7, 3.0 / 7, 6.0 / 7});

    double slope = 0;
    test::expect_near("classified", classified_grad(-4.25, slope), 34);
    test::expect_near("classified: slope", slope, -8);
    return test::verdict();
}
#endif
