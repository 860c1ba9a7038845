// The logarithm of a sum of exponentials, shifted so that none overflows.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace lse {

inline double log_sum_exp(const std::vector<double>& terms) {
    double top = terms[0];
    for (const double term : terms) top = std::max(top, term);
    double sum = 0;
    for (const double term : terms) sum += std::exp(term - top);
    return top + std::log(sum);
}

}  // namespace lse
