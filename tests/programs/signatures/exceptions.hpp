// An exception passes through the derivative, leaks nothing and spoils no later call.
// adjoin: -f pick --wrt x
#pragma once
#include <vector>

inline double pick(const std::vector<double>& x, int which) {
    std::vector<double> powers(x);
    for (std::size_t i = 1; i < powers.size(); ++i) powers[i] *= powers[i - 1];
    return powers.at(which);
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include <stdexcept>
#include "counting_new.hpp"
#include "expect.hpp"

int main() {
    const std::vector<double> x{2, 3, 4};
    std::vector<double> d_x(3);
    const auto throws = [&](int which) {
        try {
            pick_grad(x, which, d_x);
        } catch (const std::out_of_range&) {
            return true;
        }
        return false;
    };
    test::expect("past the end", throws(3));
    const long before = test::live_allocations;
    test::expect("negative", throws(-1));
    const long after = test::live_allocations;
    test::expect("no leak", after == before);

    d_x = {0, 0, 0};
    test::expect_near("value", pick_grad(x, 2, d_x), 24);
    test::expect_all("gradient", d_x, {12, 8, 6});
    return test::verdict();
}
#endif
