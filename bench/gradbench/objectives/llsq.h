// Half the squared error of a polynomial against the sign function, at equally spaced points from -1 to 1.
#pragma once

#include <vector>

namespace llsq {

inline double misfit(const std::vector<double>& coefficients, int points) {
    double sum = 0;
    for (int i = 0; i < points; ++i) {
        const double t = -1 + 2.0 * i / (points - 1);
        double residual = t > 0 ? 1 : t < 0 ? -1 : 0;
        double power = 1;
        for (const double coefficient : coefficients) {
            residual -= coefficient * power;
            power *= t;
        }
        sum += residual * residual;
    }
    return sum / 2;
}

}  // namespace llsq
