// The rules where there is no derivative, and zeros that meet infinities where there is one.
// adjoin: -f kink --wrt a,b
// builds: default native
#pragma once
#include <algorithm>
#include <cmath>

enum Kind { Abs, Fmin, Fmax, Min, Max, Branch, Fdim, Hypot, Root, Power, Weighted, Unchosen, Floor };

inline double kink(Kind kind, double a, double b) {
    if (kind == Abs) return std::fabs(a);
    if (kind == Fmin) return std::fmin(a, b);
    if (kind == Fmax) return std::fmax(a, b);
    if (kind == Min) return std::min(a, b);
    if (kind == Max) return std::max(a, b);
    if (kind == Branch) return a > b ? a : b;
    if (kind == Fdim) return std::fdim(a, b);
    if (kind == Hypot) return std::hypot(a, b);
    if (kind == Root) return std::sqrt(a);
    if (kind == Power) return std::pow(a, b);
    if (kind == Weighted) return b * std::sqrt(a);
    if (kind == Unchosen) return std::fmax(std::log(a), b);
    return std::floor(a) + static_cast<int>(b);
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    const auto check = [](const char* what, Kind kind, double a, double b, const std::vector<double>& want) {
        double d_a = 0, d_b = 0;
        test::expect_near(what, kink_grad(kind, a, b, d_a, d_b), kink(kind, a, b));
        test::expect_all(what, {d_a, d_b}, want);
    };
    check("fabs at 0 is flat", Abs, 0, 0, {0, 0});
    check("a tie in fmin goes to the first", Fmin, 2, 2, {1, 0});
    check("a tie in fmax goes to the first", Fmax, 2, 2, {1, 0});
    check("fmin skips a NaN", Fmin, NAN, 2, {0, 1});
    check("fmax skips a NaN", Fmax, 2, NAN, {1, 0});
    check("min follows what it returns", Min, 2, 2, {1, 0});
    check("max follows what it returns", Max, 2, 2, {1, 0});
    check("a branch follows the side taken", Branch, 2, 2, {0, 1});
    check("fdim at a tie is flat", Fdim, 2, 2, {0, 0});
    check("hypot at the origin is flat", Hypot, 0, 0, {0, 0});
    check("sqrt at 0 is vertical", Root, 0, 0, {INFINITY, 0});
    check("0 squared", Power, 0, 2, {0, 0});
    check("0 to the first", Power, 0, 1, {1, 0});
    check("a zero weight beats a vertical slope", Weighted, 0, 0, {0, 0});
    check("an unchosen infinity", Unchosen, 0, 1, {0, 1});
    check("an unchosen NaN", Unchosen, -1, 1, {0, 1});
    check("steps are flat", Floor, 2, 3, {0, 0});
    return test::verdict();
}
#endif
