// Several samples at a time, each block reversed at once.
#include "../workloads/polyfit.hpp"
#include "lanes.hpp"

inline double f_grad(const double* x, const Data& data, double* d_x) {
    std::vector<Lanes> powers(data.terms), d_terms(data.terms);
    Lanes error{};
    for (int i = 0; i < data.samples; i += width) {
        const Lanes position = 2.0 * (lane_index + i) / (data.samples - 1) - 1.0;
        Lanes residual = position < 0 ? splat(1) : splat(-1), power = splat(1);
        for (int k = 0; k < data.terms; ++k, power *= position) residual += (powers[k] = power) * x[k];
        residual *= present(i, data.samples);
        error += residual * residual;
        for (int k = 0; k < data.terms; ++k) d_terms[k] += residual * powers[k];
    }
    for (int k = 0; k < data.terms; ++k) d_x[k] += total_of(d_terms[k]);
    return 0.5 * total_of(error);
}
