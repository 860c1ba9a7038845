// Static workspaces, and constant tables, which have one address however often they are named.
// adjoin: -f weighted --wrt x
// adjoin: -f tabled --wrt x
// adjoin: -f large_workspace --wrt x
#pragma once

#include <array>
#include <numeric>

inline const std::array<double, 3>& weights() {
    static const std::array<double, 3> table = {1, 2, 3};
    return table;
}

inline double weighted(double x) {
    const double powers[3] = {x, x * x, x * x * x};
    return std::inner_product(weights().begin(), weights().end(), powers, 0.0);
}

inline double square(double t) { return t * t; }
inline double cube(double t) { return t * t * t; }
struct Term {
    double (*of)(double);
};
inline const Term terms[] = {{square}, {cube}};

inline double tabled(double x) {
    double sum = 0;
    for (const Term* term = terms; term != terms + 2; ++term) sum += term->of(x);
    return sum;
}

// Larger than the usual stack.
inline double large_workspace(double x) {
    static double work[2000000];
    for (int i = 0; i < 2000000; ++i) work[i] = x * (i % 4);
    return work[2] * work[1999999];
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

using test::at;

int main() {
    test::expect_all("weighted", at(weighted_grad, 2), {34, 45});
    test::expect_all("tabled", at(tabled_grad, 2), {12, 16});
    test::expect_all("large_workspace", at(large_workspace_grad, 2), {24, 24});
    return test::verdict();
}
#endif
