// Each random number is drawn once, and the reverse sweep uses the same ones.
// adjoin: -f noisy --wrt x
// adjoin: -f wide --wrt x
#pragma once

#include <cmath>
#include <random>

inline double noisy(double x, std::mt19937& engine) {
    std::normal_distribution<double> normal;
    double sum = 0;
    for (int i = 0; i < 37; ++i) sum += std::exp(x * normal(engine));
    return sum;
}

// Its template arguments are too large for a signed type.
inline double wide(double x) {
    std::mt19937_64 engine(3);
    return x * static_cast<double>(engine() % 7 + engine.max() % 5);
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
    double d_wide = 0;
    wide_grad(2, d_wide);
    test::expect_near("a 64-bit engine", d_wide, wide(1));
    test::expect("the engine's state", engine == twin);
    return test::verdict();
}
#endif
