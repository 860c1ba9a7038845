#include <cmath>

double energy(const double* x, int n) {
    double sum = 0;
    for (int i = 0; i < n; ++i) sum += std::pow(x[i], POWER);
    return sum;
}
