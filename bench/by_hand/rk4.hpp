// Only the state that enters each step is stored; the stages are recomputed on the way back.
#include "../workloads/rk4.hpp"

// Adjoint of `rates` in gather form, so that it vectorises.
inline void rates_adjoint(int n, const double* __restrict x, const double* __restrict amount, const double* __restrict d_change,
                          double* __restrict d_x, double* __restrict d_amount) {
    for (int i = 0; i < n; ++i) {
        const double d_flux = d_change[i + 1] - d_change[i];
        d_x[i] += d_flux * amount[i];
        d_amount[i] = d_flux * x[i];
    }
}

inline double f_grad(const double* x, const Data& data, double* d_x) {
    const int n = data.species;
    const double h = 2.0 / data.steps, reach[4] = {0, h / 2, h / 2, h}, weight[4] = {h / 6, h / 3, h / 3, h / 6};
    static std::vector<std::vector<double>> states;
    states.resize(data.steps + 1, std::vector<double>(n, 1.0));
    std::vector<std::vector<double>> trial(4, std::vector<double>(n)), slope = trial;
    const auto stages = [&](const std::vector<double>& amount) {
        for (int s = 1; s < 4; ++s) {
            rates(x, s == 1 ? amount : trial[s - 1], slope[s - 1]);
            probe(amount, reach[s], slope[s - 1], trial[s]);
        }
    };
    for (int step = 0; step < data.steps; ++step) {
        stages(states[step]);
        rates(x, trial[3], slope[3]);
        for (int i = 0; i < n; ++i)
            states[step + 1][i] = states[step][i] + h / 6 * (slope[0][i] + 2 * (slope[1][i] + slope[2][i]) + slope[3][i]);
    }
    double energy = 0;
    std::vector<double> d_amount(n), d_before(n), d_slope(n + 1), d_trial(n);
    for (int i = 0; i < n; ++i) {
        energy += states[data.steps][i] * states[data.steps][i];
        d_amount[i] = 2 * states[data.steps][i];
    }
    for (int step = data.steps; step--;) {
        stages(states[step]);
        for (int i = 0; i < n; ++i) d_slope[i] = weight[3] * (d_before[i] = d_amount[i]);
        for (int s = 3; s > 0; --s) {
            rates_adjoint(n, x, trial[s].data(), d_slope.data(), d_x, d_trial.data());
            const double own = weight[s - 1], carried = reach[s];
            for (int i = 0; i < n; ++i) {
                d_slope[i] = own * d_amount[i] + carried * d_trial[i];
                d_before[i] += d_trial[i];
            }
        }
        rates_adjoint(n, x, states[step].data(), d_slope.data(), d_x, d_trial.data());
        for (int i = 0; i < n; ++i) d_amount[i] = d_before[i] + d_trial[i];
    }
    return energy;
}
