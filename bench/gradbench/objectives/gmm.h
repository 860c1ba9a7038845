// The log posterior of a Gaussian mixture, with a Wishart prior on each precision matrix.
#pragma once

#include <cmath>
#include <vector>

#include "lse.h"

namespace gmm {

/// A component's precision matrix is Q'Q, where Q is lower triangular. Each vector holds one component after another.
struct Mixture {
    std::vector<double> log_weights, means, log_diagonals;
    std::vector<double> below;  ///< The rest of Q, by columns.
};

struct Data {
    int dimensions, components, count;
    std::vector<double> points;
    int extra_freedom;
    double prior_precision;
};

inline constexpr double pi = 3.14159265358979323846;

/// The logarithm of the constant factor of the Wishart density.
inline double log_prior_scale(const Data& data) {
    const int d = data.dimensions;
    const double freedom = d + 1.0 + data.extra_freedom;
    double log_gamma = d * (d - 1.0) / 4 * std::log(pi);
    for (int j = 0; j < d; ++j) log_gamma += std::lgamma((freedom - j) / 2);
    return freedom * d * std::log(data.prior_precision / std::sqrt(2.0)) - log_gamma;
}

inline double sum_of_squares(const std::vector<double>& values) {
    double sum = 0;
    for (const double value : values) sum += value * value;
    return sum;
}

inline double log_posterior(const Mixture& mixture, const Data& data) {
    const int d = data.dimensions;
    std::vector<double> diagonals(mixture.log_diagonals.size());
    std::vector<double> peaks = mixture.log_weights;
    double log_determinants = 0;
    for (int c = 0; c < data.components; ++c) {
        for (int i = c * d; i < (c + 1) * d; ++i) {
            diagonals[i] = std::exp(mixture.log_diagonals[i]);
            peaks[c] += mixture.log_diagonals[i];
            log_determinants += mixture.log_diagonals[i];
        }
    }

    std::vector<double> offset(d);
    std::vector<double> whitened(d);
    std::vector<double> scores(data.components);
    double likelihood = -data.count * (d / 2.0 * std::log(2 * pi) + lse::log_sum_exp(mixture.log_weights));
    for (int p = 0; p < data.count; ++p) {
        for (int c = 0; c < data.components; ++c) {
            for (int i = 0; i < d; ++i) {
                offset[i] = data.points[p * d + i] - mixture.means[c * d + i];
                whitened[i] = diagonals[c * d + i] * offset[i];
            }
            int next = c * (d * (d - 1) / 2);
            for (int column = 0; column < d; ++column)
                for (int row = column + 1; row < d; ++row) whitened[row] += mixture.below[next++] * offset[column];
            scores[c] = peaks[c] - sum_of_squares(whitened) / 2;
        }
        likelihood += lse::log_sum_exp(scores);
    }

    const double trace = sum_of_squares(diagonals) + sum_of_squares(mixture.below);
    return likelihood + data.components * log_prior_scale(data) + data.extra_freedom * log_determinants -
           data.prior_precision * data.prior_precision / 2 * trace;
}

}  // namespace gmm
