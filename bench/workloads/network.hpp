// A dense network on nested vectors, with fresh activations for every sample.
#pragma once
#include <cmath>
#include <vector>
#include "random.hpp"

struct Data {
    int inputs, hidden;
    std::vector<std::vector<double>> samples;
    std::vector<double> targets;
};

inline Data make_data(int scale) {
    Data data{16, 24, {}, uniform(2003 * scale, -1, 1, 31)};
    for (std::size_t i = 0; i < data.targets.size(); ++i) data.samples.push_back(uniform(data.inputs, -1, 1, 32 + i));
    return data;
}
inline std::vector<double> make_input(const Data& data) {
    return uniform((data.inputs + 1) * data.hidden, -0.5, 0.5, 33);
}

template <class Real>
Real model(const Real* x, const Data& data) {
    using std::tanh;
    std::vector<std::vector<Real>> weights(data.hidden, std::vector<Real>(data.inputs));
    for (int h = 0; h < data.hidden; ++h)
        for (int i = 0; i < data.inputs; ++i) weights[h][i] = x[h * data.inputs + i];
    const Real* readout = x + data.hidden * data.inputs;
    Real loss = 0.0;
    for (std::size_t s = 0; s < data.samples.size(); ++s) {
        std::vector<Real> activations(weights.size());
        for (std::size_t h = 0; h < weights.size(); ++h) {
            Real sum = 0.0;
            for (std::size_t i = 0; i < weights[h].size(); ++i) sum += weights[h][i] * data.samples[s][i];
            activations[h] = tanh(sum);
        }
        Real error = -data.targets[s];
        for (std::size_t h = 0; h < activations.size(); ++h) error += readout[h] * activations[h];
        loss += error * error;
    }
    return loss;
}

inline double f(const double* x, const Data& data) { return model(x, data); }
