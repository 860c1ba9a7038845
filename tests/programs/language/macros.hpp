// The user's macros have names that the runtime and the standard library use too.
// adjoin: -f powered --wrt x
#pragma once

#include <vector>

#define N 3
#define T 2.0
#define M 5

inline double powered(double x) {
    std::vector<double> powers(1, T);
    for (int i = 0; i < N; ++i) powers.push_back(powers.back() * x);
    return M * powers.back();
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

using test::at;

int main() {
    test::expect_all("powered", at(powered_grad, 2), {80, 120});
    return test::verdict();
}
#endif
