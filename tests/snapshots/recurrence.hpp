// A loop whose iterations depend on each other, so the reverse sweep reads stored values.
// adjoin: -f horner --wrt coefficients,x
#pragma once

inline double horner(const double* coefficients, int count, double x) {
    double value = 0;
    for (int i = 0; i < count; ++i) value = value * x + coefficients[i];
    return value;
}
