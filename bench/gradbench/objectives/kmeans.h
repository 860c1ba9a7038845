// The sum of the squared distances from each point to its nearest centroid.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

namespace kmeans {

inline double cost(const std::vector<double>& centroids, const std::vector<double>& points, int dimensions) {
    const int point_count = static_cast<int>(points.size()) / dimensions;
    const int centroid_count = static_cast<int>(centroids.size()) / dimensions;
    double sum = 0;
    for (int p = 0; p < point_count; ++p) {
        double nearest = std::numeric_limits<double>::infinity();
        for (int c = 0; c < centroid_count; ++c) {
            double squared = 0;
            for (int i = 0; i < dimensions; ++i) {
                const double gap = centroids[c * dimensions + i] - points[p * dimensions + i];
                squared += gap * gap;
            }
            nearest = std::min(nearest, squared);
        }
        sum += nearest;
    }
    return sum;
}

}  // namespace kmeans
