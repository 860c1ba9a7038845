// An hvp through a search in lanes, built with the flags on which GCC 12's vectoriser crashed for AVX-512.
// adjoin: -f cost --wrt centres --emit hvp --fallback=none
// ir shows: in_lanes
// builds: fastest
#pragma once
#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

inline double cost(const std::vector<double>& centres, const std::vector<double>& points, std::size_t dimensions) {
    const std::size_t point_count = points.size() / dimensions, centre_count = centres.size() / dimensions;
    double sum = 0;
    for (std::size_t p = 0; p < point_count; ++p) {
        double nearest = std::numeric_limits<double>::infinity();
        for (std::size_t c = 0; c < centre_count; ++c) {
            double squared = 0;
            for (std::size_t i = 0; i < dimensions; ++i) {
                const double gap = centres[c * dimensions + i] - points[p * dimensions + i];
                squared += gap * gap;
            }
            nearest = std::min(nearest, squared);
        }
        sum += nearest;
    }
    return sum;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main(int count, char**) {
    std::vector<double> direction = {1, 10}, gradient(2), product(2);
    cost_hvp({0, 10}, {1, 2, 3, 4, 6, 7, 8, 9, 11}, count, direction, gradient, product);
    test::expect_all("gradient", gradient, {-20, 18});
    test::expect_all("twice the size of each cluster", product, {8, 100});
    return test::verdict();
}
#endif
