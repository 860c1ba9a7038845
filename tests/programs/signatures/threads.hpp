// Repeated calls from several threads, each storing more than one chunk of the arena.
// adjoin: -f compound --wrt rate
#pragma once
#include <vector>

inline double compound(double rate, int periods) {
    std::vector<double> balance(1, 1.0);
    for (int left = periods; left > 0; left -= 1 + (balance[0] < 0)) balance[0] *= 1 + rate;
    return balance[0];
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include <thread>
#include "expect.hpp"

int main() {
    constexpr int calls = 5;
    const double rate = 1e-5;
    const auto periods = [](int thread) { return 30000 * (thread + 1); };
    std::vector<double> sums(4);
    std::vector<std::thread> threads;
    for (int t = 0; t < 4; ++t)
        threads.emplace_back([&, t] {
            for (int call = 0; call < calls; ++call) compound_grad(rate, periods(t), sums[t]);
        });
    for (int t = 0; t < 4; ++t) {
        threads[t].join();
        test::expect_near("sum", sums[t], calls * periods(t) * std::pow(1 + rate, periods(t) - 1), 1e-9);
    }
    return test::verdict();
}
#endif
