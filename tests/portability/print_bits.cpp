// Prints the value and the gradient of inputs/rounding.hpp exactly, and checks them with dual numbers.
#include <cstdio>
#include <vector>

#include "dual.hpp"
#include "rounding_grad.hpp"

int main() {
    constexpr int n = 61;
    std::vector<double> x(n);
    for (int i = 0; i < n; ++i) x[i] = (i * 37 % 101 - 47) / 53.0;
    std::vector<double> d_x(n);
    std::printf("%a\n", rounding_grad(x.data(), n, d_x.data()));
    for (const double entry : d_x) std::printf("%a\n", entry);
    test::expect_gradient("rounding", rounding<test::Dual>, rounding_grad, x, n);
    return test::verdict();
}
