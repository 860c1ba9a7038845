// Lanes across a layer's cells, padded to whole blocks; the gates' values are stored.
#include "../workloads/lstm.hpp"
#include "lanes.hpp"

inline double f_grad(const double* x, const Data& data, double* d_x) {
    struct Saved { Lanes input, hidden, cell, keep, admit, show, change, squashed; };
    const int n = data.width, blocks = (n + width - 1) / width, units = data.layers * blocks;
    const auto block = [&](const double* from, int b) { return gather(b * width, n, [&](int i) { return from[i]; }); };
    const auto gate = [](Lanes z) { return 1 / (1 + lanes_exp(-z)); };
    static std::vector<Saved> history;
    static std::vector<Lanes> d_outputs;
    history.resize(data.length * units);
    d_outputs.resize(data.length * blocks);
    std::vector<Lanes> weights(8 * units), d_weights(8 * units), cell(units, splat(0.1)), hidden(units), signal(blocks);
    for (int unit = 0; unit < units; ++unit)
        for (int k = 0; k < 8; ++k) weights[8 * unit + k] = block(x + (8 * (unit / blocks) + k) * n, unit % blocks);
    double loss = 0;
    for (int t = 0; t + 1 < data.length; ++t) {
        for (int b = 0; b < blocks; ++b) signal[b] = block(&data.text[t * n], b);
        for (int unit = 0; unit < units; ++unit) {
            const Lanes *w = &weights[8 * unit], input = signal[unit % blocks], h = hidden[unit];
            Saved& s = history[t * units + unit];
            s = Saved{input, h, cell[unit], gate(w[0] * input + w[4]), gate(w[1] * h + w[5]), gate(w[2] * input + w[6]),
                 lanes_tanh(w[3] * h + w[7]), Lanes{}};
            s.squashed = lanes_tanh(cell[unit] = s.keep * s.cell + s.admit * s.change);
            signal[unit % blocks] = hidden[unit] = s.show * s.squashed;
        }
        Lanes partition{}, mass{}, score{}, *d_output = &d_outputs[t * blocks];
        for (int b = 0; b < blocks; ++b) partition += d_output[b] = present(b * width, n) * lanes_exp(signal[b]);
        for (int b = 0; b < blocks; ++b) {
            const Lanes target = present(b * width, n) * block(&data.text[(t + 1) * n], b);
            mass += target;
            score += target * signal[b];
            signal[b] = target;
        }
        loss += total_of(mass) * std::log(total_of(partition)) - total_of(score);
        for (int b = 0; b < blocks; ++b) d_output[b] = d_output[b] * (total_of(mass) / total_of(partition)) - signal[b];
    }
    std::vector<Lanes> d_cell(units), d_hidden(units);
    for (int t = data.length - 1; t--;)
        for (int unit = units; unit--;) {
            const Saved& s = history[t * units + unit];
            Lanes& d_signal = d_outputs[t * blocks + unit % blocks];
            const Lanes *w = &weights[8 * unit], d_h = d_hidden[unit] + d_signal;
            const Lanes d_c = d_cell[unit] + d_h * s.show * (1 - s.squashed * s.squashed);
            const Lanes d_z[4] = {d_c * s.cell * s.keep * (1 - s.keep), d_c * s.change * s.admit * (1 - s.admit),
                                  d_h * s.squashed * s.show * (1 - s.show), d_c * s.admit * (1 - s.change * s.change)};
            for (int k = 0; k < 4; ++k) {
                d_weights[8 * unit + k] += d_z[k] * (k % 2 ? s.hidden : s.input);
                d_weights[8 * unit + 4 + k] += d_z[k];
            }
            d_cell[unit] = d_c * s.keep;
            d_hidden[unit] = d_z[1] * w[1] + d_z[3] * w[3];
            d_signal = d_z[0] * w[0] + d_z[2] * w[2];
        }
    for (int l = 0; l < data.layers; ++l)
        for (int k = 0; k < 8; ++k)
            for (int i = 0; i < n; ++i) d_x[(8 * l + k) * n + i] += d_weights[8 * (l * blocks + i / width) + k][i % width] / data.length;
    return loss / data.length;
}
