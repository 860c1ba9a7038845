// A robust fit of peaks to a spectrum, written with lambdas and <numeric>.
#pragma once
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>
#include "random.hpp"

struct Reading {
    double position, height;
};
struct Data {
    int peaks;
    std::vector<Reading> readings;
};

inline Data make_data(int scale) {
    Data data{6, {}};
    const auto draws = uniform(2 * 20011 * scale, 0, 1, 41);
    for (std::size_t i = 0; i < draws.size(); i += 2) data.readings.push_back({draws[i], 4 * draws[i + 1]});
    return data;
}
inline std::vector<double> make_input(const Data& data) { return uniform(3 * data.peaks, 0.2, 1, 42); }

template <class Real>
Real model(const Real* x, const Data& data) {
    using std::exp, std::fabs;
    struct Peak {
        Real height, centre, width;
    };
    std::vector<Peak> peaks(data.peaks);
    std::generate(peaks.begin(), peaks.end(), [next = x]() mutable {
        next += 3;
        return Peak{next[-3], next[-2], next[-1]};
    });
    const auto curve = [&](double position) {
        return std::accumulate(peaks.begin(), peaks.end(), Real(0.0),
                               [position](const Real& sum, const Peak& peak) -> Real {
                                   const Real gap = (position - peak.centre) / peak.width;
                                   return sum + peak.height * exp(-0.5 * gap * gap);
                               });
    };
    const auto huber = [](const Real& error) -> Real {
        if (fabs(error) < 1.0) return 0.5 * error * error;
        return fabs(error) - 0.5;
    };
    return std::accumulate(data.readings.begin(), data.readings.end(), Real(0.0),
                           [&](const Real& sum, const Reading& reading) -> Real {
                               return sum + huber(curve(reading.position) - reading.height);
                           });
}

inline double f(const double* x, const Data& data) { return model(x, data); }
