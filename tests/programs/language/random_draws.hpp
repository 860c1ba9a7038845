// Each random number is drawn once, and the reverse sweep uses the same ones.
// adjoin: -f noisy --wrt x
#pragma once

#include <cmath>
#include <random>

inline double noisy(double x, std::mt19937& engine) {
    std::normal_distribution<double> normal;
    double sum = 0;
    for (int i = 0; i < 37; ++i) sum += std::exp(x * normal(engine));
    return sum;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    std::mt19937 engine(3), twin(3);
    std::normal_distribution<double> normal;
    double value = 0, slope = 0;
    for (int i = 0; i < 37; ++i) {
        const double z = normal(twin);
        value += std::exp(0.25 * z);
        slope += z * std::exp(0.25 * z);
    }
    double d_x = 0;
    test::expect_near("value", noisy_grad(0.25, engine, d_x), value);
    test::expect_near("derivative", d_x, slope);
    test::expect("the engine's state", engine == twin);
    return test::verdict();
}
#endif
