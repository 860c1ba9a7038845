// The energy of pairs of particles: a triangular loop with a cut-off.
#pragma once
#include <cmath>
#include <vector>
#include "random.hpp"

struct Data {
    int count;
    double cutoff;
    std::vector<double> charges;
};

inline Data make_data(int scale) {
    const int count = int(701 * std::sqrt(scale));
    return {count, 6, uniform(count, -1, 1, 51)};
}
inline std::vector<double> make_input(const Data& data) { return uniform(3 * data.count, 0, 10, 52); }

template <class Real>
Real model(const Real* x, const Data& data) {
    using std::sqrt;
    Real energy = 0.0;
    for (int i = 0; i < data.count; ++i)
        for (int j = i + 1; j < data.count; ++j) {
            Real squared = 0.5;
            for (int axis = 0; axis < 3; ++axis) {
                const Real gap = x[3 * i + axis] - x[3 * j + axis];
                squared += gap * gap;
            }
            if (squared > data.cutoff * data.cutoff) continue;
            const Real inverse = 1.0 / squared, sixth = inverse * inverse * inverse;
            const Real taper = 1.0 - squared / (data.cutoff * data.cutoff);
            energy += taper * taper * (4.0 * sixth * (sixth - 1.0) + data.charges[i] * data.charges[j] * sqrt(inverse));
        }
    return energy;
}

inline double f(const double* x, const Data& data) { return model(x, data); }
