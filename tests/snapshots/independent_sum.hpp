// A sum whose iterations are reversed at once, in lanes.
// adjoin: -f decay_error --wrt rate
#pragma once
#include <cmath>

inline double decay_error(double rate, const double* readings, int count) {
    double error = 0;
    for (int time = 0; time < count; ++time) {
        const double gap = std::exp(-rate * time) - readings[time];
        error += gap * gap;
    }
    return error;
}
