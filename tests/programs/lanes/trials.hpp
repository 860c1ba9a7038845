// A sum that is tried without guards falls back on them: at zero times infinity, and where its adjoints are too many.
// adjoin: -f saturated --wrt x
// ir shows: trial
// adjoin: -f far --wrt x
// ir shows: trial
// builds: default native no-vectors
#pragma once
#include <cmath>
#include <vector>

inline double saturated(const double* x, const double* inputs, int n) {
    double sum = 0;
    for (int i = 0; i < n; ++i) sum += 1 / (1 + std::exp(-x[0] * inputs[i]));
    return sum;
}

inline double far(const double* x, int n, int terms, int stride) {
    double sum = 0;
    for (int i = 0; i < n; ++i)
        for (int k = 0; k < terms; ++k) sum += std::sin(x[k * stride] * i);
    return sum;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    for (int odd = 0; odd < 19; ++odd) {
        std::vector<double> inputs(19, 1);
        inputs[odd] = -2000;
        const double x = std::log(3.0);
        double d_x = 1;
        test::expect_near("saturated: value", saturated_grad(&x, inputs.data(), 19, &d_x), 18 * 0.75);
        test::expect_near("saturated", d_x, 1 + 18 * 0.75 * 0.25);
    }
    const int stride = 100000;
    const std::vector<double> x(2 * stride + 1);
    std::vector<double> d_x(x.size());
    far_grad(x.data(), 19, 3, stride, d_x.data());
    test::expect_all("far", {d_x[0], d_x[1], d_x[stride], d_x[2 * stride]}, {171, 0, 171, 171});
    return test::verdict();
}
#endif
