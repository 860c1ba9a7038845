// y[0]' = rates[0] and y[i]' = rates[i] y[i - 1], from y = 0 to the time 2, by the classical Runge-Kutta method.
#pragma once

#include <cstddef>
#include <vector>

namespace ode {

using Vector = std::vector<double>;

/// The slope at `y + length * direction`.
inline void slope_ahead(const Vector& rates, const Vector& y, double length, const Vector& direction, Vector& slope) {
    slope[0] = rates[0];
    for (std::size_t i = 1; i < y.size(); ++i) slope[i] = rates[i] * (y[i - 1] + length * direction[i - 1]);
}

inline Vector solve(const Vector& rates, int steps) {
    const double step = 2.0 / steps;
    Vector y(rates.size());
    Vector first(y.size());
    Vector second(y.size());
    Vector third(y.size());
    Vector fourth(y.size());
    for (int done = 0; done < steps; ++done) {
        first[0] = rates[0];
        for (std::size_t i = 1; i < y.size(); ++i) first[i] = rates[i] * y[i - 1];
        slope_ahead(rates, y, step / 2, first, second);
        slope_ahead(rates, y, step / 2, second, third);
        slope_ahead(rates, y, step, third, fourth);
        for (std::size_t i = 0; i < y.size(); ++i)
            y[i] += step / 6 * (first[i] + 2 * (second[i] + third[i]) + fourth[i]);
    }
    return y;
}

inline double last_entry(const Vector& rates, int steps) { return solve(rates, steps).back(); }

}  // namespace ode
