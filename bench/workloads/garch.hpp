// The likelihood of a GARCH model: a scalar recurrence, where no two steps can run side by side.
#pragma once
#include <cmath>
#include <vector>
#include "random.hpp"

struct Data {
    std::vector<double> returns;
};

inline Data make_data(int scale) { return {uniform(100003 * scale, -1, 1, 71)}; }
inline std::vector<double> make_input(const Data&) { return {0.01, 0.05, 0.1, 0.8}; }

template <class Real>
Real model(const Real* x, const Data& data) {
    using std::log;
    Real variance = 0.3, likelihood = 0.0;
    for (const double value : data.returns) {
        const Real shock = value - x[0];
        likelihood += log(variance) + shock * shock / variance;
        variance = x[1] + x[2] * shock * shock + x[3] * variance;
    }
    return 0.5 * likelihood;
}

inline double f(const double* x, const Data& data) { return model(x, data); }
