// Several paths at a time; one block's history is all that is stored.
#include "../workloads/libor.hpp"
#include "lanes.hpp"

inline double f_grad(const double* x, const Data& data, double* d_x) {
    struct Saved { Lanes rate, growth, inverse, drift; };
    const int n = data.rates;
    std::vector<Lanes> curve(n), d_curve(n), discounts(n), shocks(data.steps), d_inputs(2 * n);
    std::vector<Saved> history(n * data.steps);
    Lanes sum{};
    for (int path = 0; path < data.paths; path += width) {
        Saved* saved = history.data();
        for (int i = 0; i < n; ++i) curve[i] = splat(x[i]);
        for (int step = 0; step < data.steps; ++step) {
            shocks[step] = 0.5 * gather(path, data.paths, [&](int q) { return data.shocks[q * data.steps + step]; });
            Lanes drift{};
            for (int i = step + 1; i < n; ++i) {
                const double sigma = 4 * x[n + i - step - 1];
                const Lanes inverse = 1 / (1 + 0.25 * curve[i]);
                drift += sigma * 0.25 * curve[i] * inverse;
                const Lanes growth = lanes_exp(sigma * 0.25 * (drift - 0.5 * sigma) + sigma * shocks[step]);
                *saved++ = {curve[i], growth, inverse, drift};
                curve[i] *= growth;
            }
        }
        const Lanes weight = present(path, data.paths) * (0.25 / data.paths);
        Lanes discount = splat(1), d_discount{};
        for (int i = 0; i < n; ++i) {
            discounts[i] = discount /= 1 + 0.25 * curve[i];
            sum += curve[i] > 0.05 ? weight * discount * (curve[i] - 0.05) : Lanes{};
        }
        for (int i = n; i--;) {
            const Lanes paid = curve[i] > 0.05 ? weight : Lanes{};
            d_discount = (d_discount + paid * (curve[i] - 0.05)) / (1 + 0.25 * curve[i]);
            d_curve[i] = (paid - 0.25 * d_discount) * discounts[i];
        }
        for (int step = data.steps; step--;) {
            Lanes d_drift{};
            for (int i = n - 1; i > step; --i) {
                const Saved& s = *--saved;
                const double sigma = 4 * x[n + i - step - 1];
                const Lanes d_exponent = d_curve[i] * s.rate * s.growth;
                d_drift += d_exponent * (sigma * 0.25);
                d_inputs[n + i - step - 1] += 4 * (d_exponent * (0.25 * (s.drift - sigma) + shocks[step]) + 0.25 * d_drift * s.rate * s.inverse);
                d_curve[i] = d_curve[i] * s.growth + d_drift * (sigma * 0.25) * s.inverse * s.inverse;
            }
        }
        for (int i = 0; i < n; ++i) d_inputs[i] += d_curve[i];
    }
    for (int i = 0; i < 2 * n; ++i) d_x[i] += total_of(d_inputs[i]);
    return total_of(sum);
}
