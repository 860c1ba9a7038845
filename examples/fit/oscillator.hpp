// A mass on a nonlinear spring, simulated step by step and compared with readings of its position.
// It is ordinary C++: nothing in it knows about derivatives.
#pragma once

#include <cmath>
#include <vector>

struct Oscillator {
    double stiffness, damping, hardening;

    double acceleration(double position, double velocity) const {
        return -stiffness * position - damping * velocity - hardening * std::pow(position, 3);
    }
};

struct State {
    double position = 1;
    double velocity = 0;
};

/// Moves on to the time of the next reading.
inline void advance(const Oscillator& model, State& state) {
    const double step = 0.01;
    for (int i = 0; i < 10; ++i) {
        state.velocity += step * model.acceleration(state.position, state.velocity);
        state.position += step * state.velocity;
    }
}

/// The mean squared gap between the simulation and the readings.
inline double misfit(const Oscillator& model, const std::vector<double>& readings) {
    State state;
    double sum = 0;
    for (const double reading : readings) {
        advance(model, state);
        const double gap = state.position - reading;
        sum += gap * gap;
    }
    return sum / static_cast<double>(readings.size());
}
