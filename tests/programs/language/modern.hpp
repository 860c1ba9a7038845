// C++20, and the rarer parts of the library.
// adjoin: -f ranked --wrt x -- -std=c++20
// adjoin: -f between --wrt x -- -std=c++20
// adjoin: -f regrouped --wrt x -- -std=c++20
// adjoin: -f looked_up --wrt x -- -std=c++20
// adjoin: -f checked --wrt x -- -std=c++20
// adjoin: -f inverse --wrt x -- -std=c++20
// adjoin: -f counted_down --wrt x -- -std=c++20
// adjoin: -f saturated --wrt x -- -std=c++20
// builds: c++20
#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <compare>
#include <complex>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <stdexcept>
#include <vector>

struct Entry {
    double key, value;
    auto operator<=>(const Entry&) const = default;
};

inline double ranked(double x) {
    std::vector<Entry> entries;
    for (int i = 1; i <= 3; ++i) entries.emplace_back(-i * x, std::pow(x, i));
    std::sort(entries.begin(), entries.end());
    const double first = entries.front().value;
    std::ranges::sort(entries, {}, &Entry::value);
    return first + 10 * entries.front().value;
}

inline double between(double x) { return std::lerp(x * x, 10 * x, x - 1); }

inline double regrouped(double x) {
    std::vector<double> v{x, -2 * x, 3 * x, -x * x};
    std::stable_partition(v.begin(), v.end(), [](double each) { return each > 0; });
    std::reverse(v.begin() + 2, v.end());
    std::inplace_merge(v.begin(), v.begin() + 2, v.end());
    return v[0] + 10 * v[3] + std::gcd(12, 18) * x;
}

inline double looked_up(double x) {
    static const std::map<double, double> slopes{{1, 5}, {3, 7}};
    const std::vector<int> ids{4, 4, 9};
    std::set<int> seen(ids.begin(), ids.end());
    return slopes.upper_bound(x)->second * x * (seen.insert(9).second ? 0 : seen.size());
}

inline double checked(double x, int i) {
    const std::array<double, 2> powers{x, x * x};
    try {
        return powers.at(i);
    } catch (const std::out_of_range&) {
        return -x;
    }
}

inline double inverse(double x) {
    const std::complex<double> z(x / 4, 0.3);
    int quotient = 0;
    return (asin(sin(z)) + acos(cos(z)) + atan(tan(z)) + asinh(sinh(z)) + acosh(cosh(z)) + atanh(tanh(z))).real() +
           std::remquo(x * x, 3.0, &quotient);
}

inline double saturated(double x) { return x + (1.0 / (1.0 + std::exp(std::complex<double>(1000 * x, 0.5)))).real(); }

inline double counted_down(double x) {
    int left = 3;
    const auto next = [&] { return left > 0 ? std::optional<int>(left--) : std::nullopt; };
    double sum = 0;
    while (const auto power = next()) sum += std::pow(x, *power);
    return sum;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    test::expect_all("three-way comparisons", test::at(ranked_grad, 2), {28, 22});
    test::expect_all("lerp at its end", test::at(between_grad, 2), {20, 26});
    test::expect_all("partition and merge", test::at(regrouped_grad, 3), {99, 30});
    test::expect_all("an active key", test::at(looked_up_grad, 2), {28, 14});
    test::expect_all("at", test::at(checked_grad, 3, 1), {9, 6});
    test::expect_all("at throws", test::at(checked_grad, 3, 2), {-3, -1});
    test::expect_all("inverse functions", test::at(inverse_grad, 2), {4, 5.5});
    test::expect_all("a declaration as a condition", test::at(counted_down_grad, 2), {14, 17});
    test::expect_all("an infinite divisor", test::at(saturated_grad, 2), {2, 1});
    return test::verdict();
}
#endif
