// std::complex, on the axes and at zero too.
// adjoin: -f squared_in_place --wrt x
// adjoin: -f phase --wrt x
// adjoin: -f root_real --wrt x
// adjoin: -f root_imaginary --wrt x
// adjoin: -f power_of_zero --wrt x
#pragma once

#include <complex>

using Complex = std::complex<double>;

inline double squared_in_place(double x) {
    Complex z(x, 1);
    z *= z;
    return std::norm(z);
}

inline double phase(double x) { return std::arg(std::polar(2.0, x) / std::exp(Complex(1, -x))); }

inline double root_real(double x) { return std::sqrt(Complex(x, 2)).real(); }

inline double root_imaginary(double x) { return std::sqrt(Complex(x, 2)).imag(); }

inline double power_of_zero(double x, double base) { return x + std::pow(Complex(base, 0), 2.5).real(); }

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

using test::at;

int main() {
    test::expect_all("squared_in_place", at(squared_in_place_grad, 2), {25, 40});
    test::expect_all("phase", at(phase_grad, 0.5), {1, 2});
    // The root of 2i is 1 + i, so its derivative is 1 / (2 + 2i) = (1 - i) / 4.
    test::expect_all("root_real", at(root_real_grad, 0), {1, 0.25});
    test::expect_all("root_imaginary", at(root_imaginary_grad, 0), {1, -0.25});
    test::expect_all("power_of_zero", at(power_of_zero_grad, 3, 0.0), {3, 1});
    return test::verdict();
}
#endif
