// Callees with loops are compiled within retyped code, and a compiled function can join a tape of the user's.
// adjoin: -f mixed --wrt x
// adjoin: -f in_place --wrt x
// adjoin: -f held --wrt x
// adjoin: -f counted --wrt x
// adjoin: -f squares --wrt v --emit real
// adjoin: -f smooth --wrt from --emit real
// adjoin: -f picked --wrt x,gain --emit real --size x=2*n
#pragma once

#include <cmath>
#include <functional>
#include <vector>

inline double squares(const std::vector<double>& v) {
    double sum = 0;
    for (const double value : v) sum += value * value;
    return sum;
}

inline void smooth(const double* from, double* to, int n) {
    for (int i = 0; i + 1 < n; ++i) to[i] = from[i] * from[i + 1];
}

struct Scaling {
    double factor;
    int power;
};

inline std::vector<double> scaled(const std::vector<double>& v, const Scaling& scaling) {
    std::vector<double> result;
    for (std::size_t i = 0; i < v.size(); ++i) result.push_back(v[i] * std::pow(scaling.factor, scaling.power));
    return result;
}

inline double mixed(const double* x, int n) {
    const std::function<double(double)> twice = [](double t) { return 2 * t; };
    std::vector<double> v(n - 1);
    smooth(x, v.data(), n);
    return twice(squares(scaled(v, {x[0], 1})));
}

inline double in_place(const double* x) {
    const std::function<double(double)> same = [](double t) { return t; };
    std::vector<double> v(x, x + 3);
    smooth(v.data(), v.data() + 1, 3);
    return same(v[2]);
}

inline void square_all(const std::vector<double>& from, std::vector<double>& to) {
    for (std::size_t i = 0; i < from.size(); ++i) to[i] = from[i] * from[i];
}

/// One output is held by a reference, and the other has never been assigned.
inline double held(const double* x) {
    const std::function<double(double)> same = [](double t) { return t; };
    std::vector<double> squared(3);
    const double& last = squared[2];
    square_all({x[0], x[1], x[2]}, squared);
    double* products = new double[2];
    smooth(x, products, 3);
    const double result = same(last) + products[1];
    delete[] products;
    return result;
}

inline double weigh(const double* x, const int* from, int* to, int n) {
    double sum = 0;
    for (int i = 0; i < n; ++i) {
        to[i] = from[i] + 1;
        sum += x[i] * from[i];
    }
    return sum;
}

inline double counted(const double* x) {
    const std::function<double(double)> same = [](double t) { return t; };
    int counts[] = {1, 2, 3};
    return same(weigh(x, counts, counts, 3));
}

inline double picked(const double* x, int n, double gain, const std::vector<int>& places, double& last) {
    for (int i = 0; i < n; ++i) last *= x[places[i]];
    return gain * last;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    using adjoin::Real;
    using test::expect_all;
    const int n = 1000;
    const std::vector<double> ones(n, 1);
    std::vector<double> d(n);
    // It is 2 x[0]^2 times the sum of (x[i] x[i + 1])^2.
    test::expect_near("mixed", mixed_grad(ones.data(), n, d.data()), 2 * (n - 1));
    expect_all("mixed", {d[0], d[1], d[n - 2], d[n - 1]}, {4 * (n - 1) + 4, 8, 8, 4});
    const auto& own = adjoin::retyped::Tape::current();
    test::expect("a number costs no statement", own.statistics().peak_bytes < 110 * n);

    const double x[] = {2, 3, 5};
    d.assign(3, 0);
    test::expect_near("overlap runs on the tape", in_place_grad(x, d.data()), 30);
    expect_all("overlap runs on the tape", d, {15, 10, 6});

    d.assign(3, 0);
    test::expect_near("outputs stay where they are", held_grad(x, d.data()), 40);
    expect_all("outputs stay where they are", d, {0, 5, 13});
    d.assign(3, 0);
    counted_grad(x, d.data());
    expect_all("integers that overlap", d, {2, 3, 4});

    auto& tape = Real::tape();
    std::vector<Real> v = {2, 3, 5, 7}, w(3);
    for (Real& input : v) tape.input(input);
    const auto gradient = [&](const Real& result) {
        tape.clear_adjoints();
        tape.seed(result);
        tape.reverse();
        std::vector<double> all;
        for (const Real& input : v) all.push_back(tape.adjoint(input));
        return all;
    };
    smooth(v.data(), w.data(), 4);
    const Real sum = squares(w);
    test::expect("each call is one entry", tape.statistics().statements == 1 && tape.statistics().externals == 1);
    test::expect_near("overloads", sum.value(), 36 + 225 + 1225);
    expect_all("overloads", gradient(sum), {36, 174, 580, 350});

    Real last = v[0];
    const Real result = picked(v.data(), 2, v[2], {3, 1}, last);
    test::expect_near("with an output", result.value(), 210);
    expect_all("with an output", gradient(result + last), {126, 84, 42, 36});
    return test::verdict();
}
#endif
