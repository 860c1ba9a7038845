// The strain energy of a mesh of triangles: corners by index, and small fixed arrays.
#pragma once
#include <array>
#include <cmath>
#include <vector>
#include "random.hpp"

struct Data {
    int side;
    std::vector<std::array<int, 3>> triangles;
};

inline Data make_data(int scale) {
    Data data{int(121 * std::sqrt(scale)), {}};
    for (int row = 0; row + 1 < data.side; ++row)
        for (int at = row * data.side; at + 1 < (row + 1) * data.side; ++at) {
            data.triangles.push_back({at, at + 1, at + data.side});
            data.triangles.push_back({at + data.side + 1, at + data.side, at + 1});
        }
    return data;
}
inline std::vector<double> make_input(const Data& data) {
    std::vector<double> x = uniform(3 * data.side * data.side, -0.2, 0.2, 61);
    for (int at = 0; at < data.side * data.side; ++at) {
        x[3 * at] += at % data.side;
        x[3 * at + 1] += at / data.side;
    }
    return x;
}

template <class Real>
Real model(const Real* x, const Data& data) {
    using std::log;
    Real energy = 0.0;
    for (const auto& corners : data.triangles) {
        Real edges[2][3], metric[2][2];
        for (int e = 0; e < 2; ++e)
            for (int k = 0; k < 3; ++k) edges[e][k] = x[3 * corners[e + 1] + k] - x[3 * corners[0] + k];
        for (int a = 0; a < 2; ++a)
            for (int b = 0; b < 2; ++b) {
                metric[a][b] = 0.0;
                for (int k = 0; k < 3; ++k) metric[a][b] += edges[a][k] * edges[b][k];
            }
        const Real stretch = 0.5 * log(metric[0][0] * metric[1][1] - metric[0][1] * metric[1][0]);
        energy += 0.5 * (metric[0][0] + metric[1][1] - 2.0) - stretch + 2.0 * stretch * stretch;
    }
    return energy;
}

inline double f(const double* x, const Data& data) { return model(x, data); }
