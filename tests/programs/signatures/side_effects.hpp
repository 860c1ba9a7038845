// A derivative leaves the state that one call of the function leaves.
// adjoin: -f noisy --wrt x
#pragma once

inline int evaluations = 0;

inline double noisy(const double* x, int n, unsigned& seed) {
    double sum = 0;
    for (int i = 0; i < n; ++i) {
        ++evaluations;
        seed = seed * 5 % 101;
        sum += seed * x[i] * x[i];
    }
    return sum * sum;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    const std::vector<double> x{1, 2, 1};
    std::vector<double> d_x(3);
    unsigned seed = 1;
    // The draws are 5, 25 and 24, so the sum is 129.
    test::expect_near("value", noisy_grad(x.data(), 3, seed, d_x.data()), 129 * 129);
    test::expect_all("gradient", d_x, {258 * 10, 258 * 100, 258 * 48});
    test::expect("the counter", evaluations == 3);
    test::expect("the seed", seed == 24);
    return test::verdict();
}
#endif
