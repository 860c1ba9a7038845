// The forces in a bar, from a gradient that mixes the tape with a compiled kernel, and from the tape alone.
// It fails if they disagree with differences, or if mixing saves less than nine tenths of the tape.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>

#include "bar_energy_grad.hpp"
#include "taped_bar_energy_grad.hpp"

namespace {

struct Run {
    std::vector<double> forces;
    double milliseconds = HUGE_VAL;
    std::size_t tape_bytes = 0;
};

template <class Gradient>
Run run(const char* name, Gradient gradient, const std::vector<double>& stretch, const Material& material) {
    Run best;
    for (int round = 0; round < 10; ++round) {
        best.forces.assign(stretch.size(), 0);
        const auto start = std::chrono::steady_clock::now();
        gradient(stretch, material, best.forces);
        const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
        best.milliseconds = std::min(best.milliseconds, time.count());
    }
    best.tape_bytes = adjoin::retyped::Tape::current().statistics().peak_bytes;
    std::printf("%-6s %8.2f ms %10zu bytes of tape\n", name, best.milliseconds, best.tape_bytes);
    return best;
}

}  // namespace

int main() {
    const Rubber ground(0.3);
    const Tissue tissue(ground, 2);
    std::vector<double> stretch(200);
    for (std::size_t i = 0; i < stretch.size(); ++i) stretch[i] = 1.1 + 0.001 * static_cast<double>(i);

    // The peak only grows, so the smaller tape goes first.
    const Run mixed = run("mixed", bar_energy_grad, stretch, tissue);
    const Run taped = run("taped", taped_bar_energy_grad, stretch, tissue);
    std::printf("Mixing is %.1f times as fast.\n", taped.milliseconds / mixed.milliseconds);

    bool agrees = true;
    for (std::size_t i = 0; i < stretch.size(); ++i) {
        const double step = 1e-5;
        const double slope = (tissue.energy(stretch[i] + step) - tissue.energy(stretch[i] - step)) / (2 * step);
        for (const double force : {mixed.forces[i], taped.forces[i]})
            agrees = agrees && std::abs(force * static_cast<double>(stretch.size()) / slope - 1) < 1e-6;
    }
    return agrees && 10 * mixed.tape_bytes <= taped.tape_bytes ? 0 : 1;
}
