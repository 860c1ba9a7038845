// The mem* functions on structs, callbacks with a context, and splitting numbers.
// adjoin: -f shifted --wrt x
// adjoin: -f called_back --wrt x
// adjoin: -f mantissa --wrt x
// adjoin: -f fraction --wrt x
#pragma once

#include <cmath>
#include <cstdlib>
#include <cstring>

struct Sample {
    int count;
    double value;
};

inline double shifted(double x) {
    Sample* samples = static_cast<Sample*>(std::calloc(3, sizeof(Sample)));
    samples[0] = {2, x};
    samples[1] = {3, x * x};
    std::memmove(samples + 1, samples, 2 * sizeof(Sample));
    std::memset(samples, 0, sizeof(Sample));
    const double result = samples[0].value + samples[1].value * samples[2].value * samples[2].count;
    std::free(samples);
    return result;
}

inline double scale_sample(double t, void* context) { return static_cast<Sample*>(context)->value *= t; }
inline double scale_number(double t, void* context) { return *static_cast<double*>(context) * t; }
inline double twice(double (*step)(double, void*), void* context, double t) { return step(step(t, context), context); }

inline double called_back(double x) {
    Sample sample{1, x};
    double number = x;
    return twice(scale_sample, &sample, 2) + twice(scale_number, &number, x);
}

inline double mantissa(double x) {
    int exponent;
    return std::frexp(x, &exponent);
}

inline double fraction(double x, double other) {
    double whole;
    return std::ldexp(std::modf(x, &whole), 2) + std::modf(other, &whole);
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

using test::at;

int main() {
    test::expect_all("shifted", at(shifted_grad, 2), {24, 36});
    test::expect_all("called_back", at(called_back_grad, 3), {63, 51});
    test::expect_all("mantissa", at(mantissa_grad, 12), {0.75, 0.0625});
    test::expect_all("fraction", at(fraction_grad, -2.25, 1.5), {-0.5, 4});
    test::expect_all("infinity has no fraction", at(fraction_grad, 2.25, HUGE_VAL), {1, 4});
    return test::verdict();
}
#endif
