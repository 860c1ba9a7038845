// Times a workload's gradient beside the workload itself, for bench/run.
#pragma once

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <limits>
#include <numeric>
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

/// Each round starts with this, so that nothing can be remembered from the last.
inline void advance(std::vector<double>& x, const std::vector<double>& direction, double step = 1e-7) {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] += step * direction[i];
}

inline double dot(const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// How far the gradient's slope along a direction is from a central difference, relative to its norm.
template <class Function>
double slope_error(Function function, const std::vector<double>& x, const std::vector<double>& gradient,
                   const std::vector<double>& direction) {
    const double step = 1e-7;
    std::vector<double> above = x;
    std::vector<double> below = x;
    advance(above, direction, step);
    advance(below, direction, -step);
    const double difference = (function(above) - function(below)) / (2 * step);
    return std::abs(dot(gradient, direction) - difference) / std::sqrt(dot(gradient, gradient));
}

struct Race {
    double first = std::numeric_limits<double>::infinity(), second = first;
    /// What `second` adds to the peak.
    double megabytes = 0;

    void print(double error) const { std::printf("%g %g %g %g\n", first, second, megabytes, error); }
};

/// The best seconds of two calls that take turns. `prepare` is not timed.
template <class Prepare, class First, class Second>
Race race(Prepare prepare, First first, Second second) {
    // Freed memory stays in the process, so that page faults blur neither time.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    first();
    const double memory_before = peak_megabytes();
    Race best;
    double spent = 0;
    for (int round = 0; round < 3 || spent < 1; ++round) {
        prepare();
        const double one = seconds(first);
        const double other = seconds(second);
        best = {std::min(best.first, one), std::min(best.second, other)};
        spent += one + other;
    }
    best.megabytes = peak_megabytes() - memory_before;
    return best;
}

/// Pointers to these are volatile, so that no call is hoisted out of a loop.
template <class Data, class... Added>
using Call = double (*)(const double*, const Data&, Added...);

/// Prints the best seconds of the function and of its gradient, the megabytes that the gradient adds to
/// the peak, and its relative error.
template <class Data>
void measure(const Data& data, std::vector<double> x, volatile Call<Data> function,
             volatile Call<Data, double*> add_gradient) {
    std::vector<double> gradient(x.size());
    const std::vector<double> direction = random_direction(x.size());
    double original = 0;
    double value = 0;
    const auto prepare = [&] {
        advance(x, direction);
        std::fill(gradient.begin(), gradient.end(), 0.0);
    };
    const Race best = race(
        prepare, [&] { original = function(x.data(), data); },
        [&] { value = add_gradient(x.data(), data, gradient.data()); });
    const auto evaluate = [&](const std::vector<double>& at) { return function(at.data(), data); };
    best.print(slope_error(evaluate, x, gradient, direction) + std::abs(value / original - 1));
}

/// The same for a jvp, whose error is against the gradient.
template <class Data>
void measure(const Data& data, std::vector<double> x, volatile Call<Data> function, Call<Data, double*> add_gradient,
             volatile Call<Data, double*, double&> jvp) {
    std::vector<double> direction = random_direction(x.size());
    double original = 0;
    double value = 0;
    double slope = 0;
    const Race best = race([&] { advance(x, direction); }, [&] { original = function(x.data(), data); },
                           [&] { value = jvp(x.data(), data, direction.data(), slope); });
    std::vector<double> gradient(x.size());
    add_gradient(x.data(), data, gradient.data());
    best.print(std::abs(slope - dot(gradient, direction)) / std::sqrt(dot(gradient, gradient)) +
               std::abs(value / original - 1));
}

/// The same for an hvp, which is timed beside the gradient and compared with its differences.
template <class Data>
void measure(const Data& data, std::vector<double> x, volatile Call<Data, double*> add_gradient,
             volatile Call<Data, double*, double*, double*> hvp) {
    std::vector<double> direction = random_direction(x.size());
    std::vector<double> gradient(x.size());
    std::vector<double> product(x.size());
    const auto prepare = [&] {
        advance(x, direction);
        std::fill(product.begin(), product.end(), 0.0);
    };
    const Race best = race(
        prepare, [&] { add_gradient(x.data(), data, gradient.data()); },
        [&] { hvp(x.data(), data, direction.data(), gradient.data(), product.data()); });
    const auto slope = [&](const std::vector<double>& at) {
        std::fill(gradient.begin(), gradient.end(), 0.0);
        add_gradient(at.data(), data, gradient.data());
        return dot(gradient, direction);
    };
    best.print(slope_error(slope, x, product, direction));
}

}  // namespace bench
