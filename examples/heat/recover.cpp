// Finds a patch of poor conduction in a rod from its temperatures. Each gradient, by all 40 cells, is one run forwards
// and one backwards.
#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <vector>

#include "mismatch_grad.hpp"
#include "rod.hpp"

namespace {

double objective(unsigned count, const double* x, double* gradient, void* readings) {
    std::vector<double> slope(count);
    const double value = rod::mismatch_grad({x, x + count}, *static_cast<std::vector<double>*>(readings), slope);
    if (gradient) std::copy_n(slope.begin(), slope.size(), gradient);
    return value;
}

}  // namespace

int main() {
    constexpr unsigned cells = 40;
    const auto centre = [](unsigned cell) { return (cell + 0.5) / cells; };
    std::vector<double> truth(cells);
    for (unsigned i = 0; i < cells; ++i) truth[i] = 1 - 0.6 * std::exp(-std::pow((centre(i) - 0.4) / 0.15, 2));
    std::vector<double> readings = rod::simulate(truth);

    const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> solver(nlopt_create(NLOPT_LD_LBFGS, cells),
                                                                        nlopt_destroy);
    nlopt_set_min_objective(solver.get(), objective, &readings);
    nlopt_set_lower_bounds1(solver.get(), 0.05);
    nlopt_set_maxeval(solver.get(), 300);
    std::vector<double> found(cells, 1);
    double best = 0;
    nlopt_optimize(solver.get(), found.data(), &best);

    double worst = 0;
    std::printf("    x   true  found\n");
    for (unsigned i = 0; i < cells; ++i) {
        if (i % 4 == 0) std::printf("%5.2f  %5.3f  %5.3f\n", centre(i), truth[i], found[i]);
        worst = std::max(worst, std::abs(found[i] - truth[i]));
    }
    std::printf("After %d gradients, the largest error is %.4f.\n", nlopt_get_numevals(solver.get()), worst);
    return worst < 0.02 && std::isfinite(best) ? 0 : 1;
}
