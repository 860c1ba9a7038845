// Whichever allocation fails, the call throws std::bad_alloc and leaks nothing, and the next call is right.
// adjoin: -f stored --wrt x
// adjoin: -f stepped --wrt x --memory 12K
#pragma once
#include <cmath>
#include <vector>

template <class Real>
Real model(const Real* x, int steps) {
    using std::sin;
    std::vector<std::vector<Real>> rows(2, std::vector<Real>(x, x + 3));
    std::vector<Real> u(x, x + 3);
    while (steps-- > 0) {
        std::vector<Real> next(3);
        for (int i = 0; i < 3; ++i) next[i] = sin(u[i]) * u[(i + 1) % 3] + rows[i % 2][i];
        u = std::move(next);
    }
    return u[0];
}

inline double stored(const double* x, int steps) { return model(x, steps); }
inline double stepped(const double* x, int steps) { return model(x, steps); }

#ifdef DERIVATIVES
#include DERIVATIVES
#include "counting_new.hpp"
#include "dual.hpp"

int main() {
    const std::vector<double> x = {0.3, 0.6, 0.2};
    for (const auto gradient : {stored_grad, stepped_grad}) {
        int failures = 0;
        for (long allowed = 0; failures == allowed; ++allowed) {
            adjoin::release_memory();
            const long before = test::live_allocations;
            double d_x[3] = {};
            test::allocations_left = allowed;
            try {
                gradient(x.data(), 9, d_x);
            } catch (const std::bad_alloc&) {
                ++failures;
            }
            test::allocations_left = -1;
            test::expect_gradient("after a failure", model<test::Dual>, gradient, x, 9);
            const bool keeps_memory = test::live_allocations > before;
            adjoin::release_memory();
            const bool is_released = test::live_allocations == before;
            test::expect("memory is kept between calls, until it is released", keeps_memory && is_released);
        }
        test::expect("allocations failed", failures > 5);
    }
    return test::verdict();
}
#endif
