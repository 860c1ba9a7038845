// A chain of links of length one, which hangs from (0, 0) and (span, 0) and has a unit weight at each joint.
// `joints` holds x and y of each joint between two links.
#pragma once

#include <vector>

struct Chain {
    int links;
    double span;

    int unknowns() const { return 2 * (links - 1); }
};

inline double energy(const Chain& chain, const double* joints) {
    double sum = 0;
    for (int i = 0; i < chain.links - 1; ++i) sum += joints[2 * i + 1];
    return sum;
}

inline void squared_lengths(const Chain& chain, const double* joints, double* squares) {
    double x = 0;
    double y = 0;
    for (int i = 0; i < chain.links; ++i) {
        const bool is_last = i == chain.links - 1;
        const double next_x = is_last ? chain.span : joints[2 * i];
        const double next_y = is_last ? 0 : joints[2 * i + 1];
        squares[i] = (next_x - x) * (next_x - x) + (next_y - y) * (next_y - y);
        x = next_x;
        y = next_y;
    }
}

inline double lagrangian(const Chain& chain, const double* joints, double energy_weight, const double* multipliers) {
    std::vector<double> squares(chain.links);
    squared_lengths(chain, joints, squares.data());
    double sum = energy_weight * energy(chain, joints);
    for (int i = 0; i < chain.links; ++i) sum += multipliers[i] * squares[i];
    return sum;
}
