// Recovers an oscillator's constants from noisy readings, with NLopt's L-BFGS.
#include <nlopt.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <memory>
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

double objective(unsigned /*count*/, const double* x, double* gradient, void* readings) {
    Oscillator slope{};
    const double value = misfit_grad({x[0], x[1], x[2]}, *static_cast<std::vector<double>*>(readings), slope);
    if (gradient) {
        gradient[0] = slope.stiffness;
        gradient[1] = slope.damping;
        gradient[2] = slope.hardening;
    }
    return value;
}

}  // namespace

int main() {
    const Oscillator truth{2.0, 0.3, 0.8};
    std::vector<double> readings = measure(truth);

    const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> solver(nlopt_create(NLOPT_LD_LBFGS, 3), nlopt_destroy);
    nlopt_set_min_objective(solver.get(), objective, &readings);
    nlopt_set_lower_bounds1(solver.get(), 0);
    nlopt_set_xtol_rel(solver.get(), 1e-8);
    std::array<double, 3> x = {1.4, 0.6, 0.1};
    double best = 0;
    nlopt_optimize(solver.get(), x.data(), &best);

    std::printf("          misfit  stiffness  damping  hardening\n");
    std::printf("found  %9.3e  %9.4f  %7.4f  %9.4f  after %d gradients\n", best, x[0], x[1], x[2],
                nlopt_get_numevals(solver.get()));
    std::printf("true   %9.3e  %9.4f  %7.4f  %9.4f\n", misfit(truth, readings), truth.stiffness, truth.damping,
                truth.hardening);
    const bool converged = std::hypot(x[0] - truth.stiffness, x[1] - truth.damping, x[2] - truth.hardening) < 0.01;
    std::printf("The fit %s.\n", converged ? "converged" : "FAILED");
    return converged ? 0 : 1;
}
