#include <cstdio>

#include "energy_grad.hpp"

double energy(const double* x, int n);

int main() {
    const double x[] = {1, 2};
    double d_x[] = {0, 0};
    const double value = energy_grad(x, 2, d_x);
    std::printf("%g %g %g %g", energy(x, 2), value, d_x[0], d_x[1]);
}
