#include "rod.hpp"

#include <cmath>
#include <cstddef>

namespace rod {
namespace {

constexpr int steps = 100;
constexpr double time_step = 0.005;

/// One backward Euler step, by the Thomas algorithm. Cell i lies between points i and i + 1.
void step(const std::vector<double>& conductivity, double left_end, std::vector<double>& u) {
    const std::size_t cells = conductivity.size();
    const double ratio = time_step * static_cast<double>(cells * cells);
    std::vector<double> upper(cells);
    u[0] = left_end;
    for (std::size_t i = 1; i < cells; ++i) {
        const double before = ratio * conductivity[i - 1];
        const double after = ratio * conductivity[i];
        const double pivot = 1 + before + after - before * upper[i - 1];
        upper[i] = after / pivot;
        u[i] = (u[i] + before * u[i - 1]) / pivot;
    }
    for (std::size_t i = cells - 1; i > 0; --i) u[i] += upper[i] * u[i + 1];
}

}  // namespace

std::vector<double> simulate(const std::vector<double>& conductivity) {
    std::vector<double> u(conductivity.size() + 1);
    std::vector<double> readings;
    for (int n = 1; n <= steps; ++n) {
        step(conductivity, 1 + std::sin(30 * n * time_step), u);
        if (n % 5 != 0) continue;
        for (std::size_t i = 2; i < conductivity.size(); i += 2) readings.push_back(u[i]);
    }
    return readings;
}

double mismatch(const std::vector<double>& conductivity, const std::vector<double>& readings) {
    const std::vector<double> simulated = simulate(conductivity);
    double sum = 0;
    for (std::size_t i = 0; i < readings.size(); ++i) sum += std::pow(simulated[i] - readings[i], 2);
    for (std::size_t i = 1; i < conductivity.size(); ++i)
        sum += 1e-4 * std::pow(conductivity[i] - conductivity[i - 1], 2);
    return sum;
}

}  // namespace rod
