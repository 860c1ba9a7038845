// Vectors and arrays as parameters.
// adjoin: -f dot --wrt a,b
// adjoin: -f squares --wrt copy
// adjoin: -f diagonal --wrt rows
// adjoin: -f volume --wrt sides,factors
#pragma once
#include <array>
#include <vector>

inline double dot(const std::vector<double>& a, const std::vector<double>& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
}

inline double squares(std::vector<double> copy) {
    for (double& entry : copy) entry *= entry;
    return copy.front() + 2 * copy.back();
}

inline double diagonal(const std::vector<std::vector<double>>& rows) {
    double product = 1;
    for (std::size_t i = 0; i < rows.size(); ++i) product *= rows[i][i];
    return product;
}

inline double volume(const std::array<double, 2>& sides, const double (&factors)[2]) {
    return sides[0] * sides[1] * factors[1];
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    const std::vector<double> a{1, 2, 3}, b{4, 5, 6};
    std::vector<double> d_a(3), d_b(3), d_both(3), d_copy(3), none;
    test::expect_near("dot", dot_grad(a, b, d_a, d_b), 32);
    test::expect_all("d_a", d_a, b);
    test::expect_all("d_b", d_b, a);
    dot_grad(a, a, d_both, d_both);
    test::expect_all("one vector twice", d_both, {2, 4, 6});
    test::expect_near("empty", dot_grad({}, {}, none, none), 0);

    test::expect_near("squares", squares_grad(a, d_copy), 19);
    test::expect_all("by value", d_copy, {2, 0, 12});

    std::vector<std::vector<double>> d_rows{{0, 0}, {0, 0}};
    test::expect_near("diagonal", diagonal_grad({{2, 3}, {4, 5}}, d_rows), 10);
    test::expect_all("first row", d_rows[0], {5, 0});
    test::expect_all("second row", d_rows[1], {0, 2});

    std::array<double, 2> d_sides{};
    double d_factors[2] = {};
    test::expect_near("volume", volume_grad({2, 3}, {4, 5}, d_sides, d_factors), 30);
    test::expect_all("arrays", {d_sides[0], d_sides[1], d_factors[0], d_factors[1]}, {15, 10, 0, 6});
    return test::verdict();
}
#endif
