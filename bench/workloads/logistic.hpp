// Logistic regression in the style of C: raw pointers, and predictions that a later loop sums.
#pragma once
#include <cmath>
#include <vector>
#include "random.hpp"

struct Data {
    int rows, features;
    std::vector<double> table, labels;
};

inline Data make_data(int scale) {
    return {10007 * scale, 12, uniform(12 * 10007 * scale, -1, 1, 21), uniform(10007 * scale, 0, 1, 22)};
}
inline std::vector<double> make_input(const Data& data) { return uniform(data.features + 1, -1, 1, 23); }

template <class Real>
void predict(const Real* weights, const double* table, int rows, int features, Real* out) {
    using std::exp;
    for (int row = 0; row < rows; row++) {
        const Real* weight = weights;
        const double* cell = table + row * features;
        const double* end = cell + features;
        Real score = weights[features];
        while (cell != end) score += *weight++ * *cell++;
        *out++ = 1.0 / (1.0 + exp(-score));
    }
}

template <class Real>
Real model(const Real* x, const Data& data) {
    using std::log;
    const double* labels = data.labels.data();
    Real* chances = new Real[data.rows];
    Real loss = 0.0;
    predict(x, data.table.data(), data.rows, data.features, chances);
    for (int i = 0; i < data.rows; i++) loss -= labels[i] * log(chances[i]) + (1 - labels[i]) * log(1.0 - chances[i]);
    delete[] chances;
    return loss / double(data.rows);
}

inline double f(const double* x, const Data& data) { return model(x, data); }
