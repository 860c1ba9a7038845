// Recovers an oscillator's constants from noisy readings, by gradient descent with momentum.
// The gradient comes from: adjoin diff oscillator.hpp -f misfit --wrt model -o misfit_grad.hpp
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include "misfit_grad.hpp"

namespace {

std::vector<double> measure(const Oscillator& truth) {
    std::mt19937 generator(1);
    std::uniform_real_distribution<double> noise(-0.002, 0.002);
    std::vector<double> readings(80);
    State state;
    for (double& reading : readings) {
        advance(truth, state);
        reading = state.position + noise(generator);
    }
    return readings;
}

Oscillator fit(Oscillator model, const std::vector<double>& readings) {
    const auto descend = [](double& constant, double& motion, double slope) {
        motion = 0.9 * motion - 0.5 * slope;
        constant += motion;
    };
    Oscillator motion{};
    std::printf("step     misfit  stiffness  damping  hardening\n");
    for (int step = 0; step <= 400; ++step) {
        Oscillator gradient{};
        const double value = misfit_grad(model, readings, gradient);
        if (step % 40 == 0)
            std::printf("%4d  %9.3e  %9.4f  %7.4f  %9.4f\n", step, value, model.stiffness, model.damping,
                        model.hardening);
        descend(model.stiffness, motion.stiffness, gradient.stiffness);
        descend(model.damping, motion.damping, gradient.damping);
        descend(model.hardening, motion.hardening, gradient.hardening);
    }
    return model;
}

}  // namespace

int main() {
    const Oscillator truth{2.0, 0.3, 0.8};
    const std::vector<double> readings = measure(truth);
    const Oscillator found = fit({1.4, 0.6, 0.0}, readings);
    std::printf("true  %9.3e  %9.4f  %7.4f  %9.4f\n", misfit(truth, readings), truth.stiffness, truth.damping,
                truth.hardening);

    const double distance =
        std::hypot(found.stiffness - truth.stiffness, found.damping - truth.damping, found.hardening - truth.hardening);
    const bool converged = distance < 0.01;
    std::printf("The fit %s: it is %.4f from the true constants.\n", converged ? "converged" : "FAILED", distance);
    return converged ? 0 : 1;
}
