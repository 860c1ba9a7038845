// The mean loss of a stacked LSTM with diagonal weights, which predicts each symbol of a text from those before it.
#pragma once

#include <cmath>
#include <vector>

namespace lstm {

/// Both hold rows of one symbol's width.
struct Network {
    std::vector<double> layers;  ///< For each layer, the weights of its four gates, and then their biases.
    std::vector<double> ends;    ///< The scale of the input, and the scale and the bias of the output.
};

struct Data {
    int depth, width, length;
    std::vector<double> start;  ///< For each layer, its hidden state and then its cell.
    std::vector<double> text;
};

inline double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

/// Updates one layer's state, and replaces `signal` with the layer's output.
inline void step(int width, const double* weights, double* state, double* signal) {
    const double* biases = weights + 4 * width;
    double* cell = state + width;
    for (int i = 0; i < width; ++i) {
        const auto gate = [&](int number, double x) {
            return weights[number * width + i] * x + biases[number * width + i];
        };
        const double keep = sigmoid(gate(0, signal[i]));
        const double admit = sigmoid(gate(1, state[i]));
        const double show = sigmoid(gate(2, signal[i]));
        cell[i] = keep * cell[i] + admit * std::tanh(gate(3, state[i]));
        signal[i] = state[i] = show * std::tanh(cell[i]);
    }
}

inline double loss(const Network& network, const Data& data) {
    const int width = data.width;
    std::vector<double> state = data.start;
    std::vector<double> signal(width);
    double sum = 0;
    for (int t = 0; t + 1 < data.length; ++t) {
        for (int i = 0; i < width; ++i) signal[i] = network.ends[i] * data.text[t * width + i];
        for (int layer = 0; layer < data.depth; ++layer)
            step(width, &network.layers[8 * width * layer], &state[2 * width * layer], signal.data());
        // The eval's softmax has this 2 in its denominator.
        double partition = 2;
        for (int i = 0; i < width; ++i) {
            signal[i] = network.ends[width + i] * signal[i] + network.ends[2 * width + i];
            partition += std::exp(signal[i]);
        }
        const double log_partition = std::log(partition);
        for (int i = 0; i < width; ++i) sum += data.text[(t + 1) * width + i] * (log_partition - signal[i]);
    }
    return sum / ((data.length - 1.0) * width);
}

}  // namespace lstm
