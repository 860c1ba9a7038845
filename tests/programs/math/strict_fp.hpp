// With --strict-fp, a sum that would run in lanes keeps its order, so the value is the function's own.
// adjoin: -f wide_range --wrt x --strict-fp
// builds: default no-vectors
#pragma once
#include <cmath>

inline double wide_range(const double* x, int n) {
    double sum = 0;
    for (int i = 0; i < n; ++i) sum += std::exp(x[i]) * (i % 2 == 0 ? 1 : -1);
    return sum;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    // In order, the large terms cancel before the small ones arrive; in lanes they would swallow them.
    const std::vector<double> x = {50, 50, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    std::vector<double> gradient(x.size()), want;
    for (std::size_t i = 0; i < x.size(); ++i) want.push_back(std::exp(x[i]) * (i % 2 == 0 ? 1 : -1));
    test::expect("the same value", wide_range_grad(x.data(), 11, gradient.data()) == wide_range(x.data(), 11));
    test::expect("the same gradient", gradient == want);
    return test::verdict();
}
#endif
