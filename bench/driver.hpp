// Times a workload's gradient beside the workload itself, for bench/run.
#pragma once

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <limits>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

/// Not from getrusage, whose peak starts at that of the parent process.
inline double peak_megabytes() {
    const std::string label = "VmHWM:";
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);)
        if (line.rfind(label, 0) == 0) return std::stod(line.substr(label.size())) / 1024;
    throw std::runtime_error("/proc/self/status does not give the peak memory");
}

template <class Work>
double seconds(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline std::vector<double> random_direction(std::size_t size) {
    std::mt19937 generator(1);
    std::uniform_real_distribution<double> draw(-1, 1);
    std::vector<double> direction(size);
    for (double& entry : direction) entry = draw(generator);
    return direction;
}

/// How far the gradient's slope along a direction is from a central difference, relative to its norm.
template <class Function>
double slope_error(Function function, const std::vector<double>& x, const std::vector<double>& gradient,
                   const std::vector<double>& direction) {
    const double step = 1e-7;
    std::vector<double> above = x;
    std::vector<double> below = x;
    double slope = 0;
    double squares = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        above[i] += step * direction[i];
        below[i] -= step * direction[i];
        slope += gradient[i] * direction[i];
        squares += gradient[i] * gradient[i];
    }
    return std::abs(slope - (function(above) - function(below)) / (2 * step)) / std::sqrt(squares);
}

/// Prints the best seconds of the function and of its gradient, the megabytes that the gradient adds to
/// the peak, and its relative error. The pointers are volatile, so that no call is hoisted out of the loop.
template <class Data>
void measure(const Data& data, std::vector<double> x, double (*volatile function)(const double*, const Data&),
             double (*volatile add_gradient)(const double*, const Data&, double*)) {
    // Freed memory stays in the process, so that page faults blur neither time.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    std::vector<double> gradient(x.size());
    const std::vector<double> direction = random_direction(x.size());

    double original = function(x.data(), data);
    double value = 0;
    const double memory_before = peak_megabytes();
    double function_time = std::numeric_limits<double>::infinity();
    double gradient_time = function_time;
    double spent = 0;
    for (int round = 0; round < 3 || spent < 1; ++round) {
        // At a new point, nothing can be remembered from the last round.
        for (std::size_t i = 0; i < x.size(); ++i) x[i] += 1e-7 * direction[i];
        std::fill(gradient.begin(), gradient.end(), 0.0);
        const double first = seconds([&] { original = function(x.data(), data); });
        const double second = seconds([&] { value = add_gradient(x.data(), data, gradient.data()); });
        function_time = std::min(function_time, first);
        gradient_time = std::min(gradient_time, second);
        spent += first + second;
    }
    const double memory = peak_megabytes() - memory_before;

    const auto evaluate = [&](const std::vector<double>& at) { return function(at.data(), data); };
    const double error = slope_error(evaluate, x, gradient, direction) + std::abs(value / original - 1);
    std::printf("%g %g %g %g\n", function_time, gradient_time, memory, error);
}

}  // namespace bench
