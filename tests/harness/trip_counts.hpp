// Checks a loop at the lengths where lanes are empty, partly filled, full, and one over.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "dual.hpp"

namespace test {

/// For functions of `(x, n)` that read at most `2 * n + 4` inputs. The inputs have both signs and none is 0.
template <class Model, class Gradient>
void expect_gradient_at_all_trip_counts(const std::string& what, Model model, Gradient add_gradient) {
    for (const int n : {0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17}) {
        std::vector<double> x(2 * n + 4);
        double phase = 0.4;
        for (double& input : x) input = std::sin(phase += 1.7);
        expect_gradient(what + ", n = " + std::to_string(n), model, add_gradient, x, n);
    }
}

}  // namespace test
