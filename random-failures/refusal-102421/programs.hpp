#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "prelude.hpp"

namespace seed_102421 {
inline double shared0;
inline double shared1[4];
inline double h2(double& a3, int a4) {
    double s5 = (shared0 * shared0);
    for (int i6 = 0, j7 = a4 - 1; i6 < j7; ++i6, --j7) {
        if (((i6 + i6) == 1 || !(a3 <= shared0 + 0.0713))) break;
        std::vector<double> v8(1 + 4 - i6, shared1[1]);
    }
    double b9[4] = {s5, s5};
    a3 = std::sin(a3);
    if (a4 > 0) s5 += h2(a3, a4 - 1);
    b9[3] += std::atan((1.0 / (1.0 + std::exp(-(*(shared1 + (a4)))))));
return std::sin(s5) + std::sin(shared1[3 - a4]); }
inline double h10(double a11, double& a12, int a13) {
    double s14 = (shared1[a13] - shared1[1]);
    Commit g15(a11, std::fabs(0.51));
    try {
        h2(a12, 3 - a13);
        if ((shared1[a13] + (0.1 * a13)) > g15.pending + 0.0713) throw 0.5f;
        shared1[a13] += checked(std::sin(std::abs(shared1[(a13 + a13) % 4])), a12 <= (-1.44) + 0.0713);
        shared1[a13] = std::fma(0.64, std::exp(-0.3 * square((0.1 * 3))), std::sin(shared1[a13]));
    } catch ([[maybe_unused]] int e16) {
        double b17[4] = {};
    } catch (...) {
        for (std::size_t j19 = a13; j19-- > 0;) { const int i18 = int(j19);
            if (shared0 <= -0.3191 && (i18 + 1) > 3) return double(std::exp(std::sin(std::exp(-0.3 * square(s14)))));
        }
    }
return std::sin(s14) + std::tanh(std::sin(a12)); }
inline double run(const double* x, double* y, double a, const double* c, const int* table, int n, int m) { shared0 = 0.4; shared1[0] = 0.2; shared1[1] = 0.3; shared1[2] = 0.4; shared1[3] = 0.5;
    double result20 = 0.0;
    double& r21 = shared1[2];
    double b22[4] = {};
    int k23 = table[m] % 4;
    auto l24 = [=](double s25) -> double {
        double s26 = (r21 * c[(k23 / 2) % 24]);
        s25 += std::cos((y[k23] / (1.3 + square(result20))));
    return std::tanh(std::ceil(shared1[1] + 0.3137)); };
    if ((k23 + m) < 2 && m % 2 == 0) return double(l24(r21));
    if (b22[k23] < 0.2173 && b22[(k23 + 1) % 4] >= -0.3191) return double(std::atan(std::fabs(shared0)));
    r21 = h10(result20, b22[3 - k23], 3 - k23);
    if (l24(r21) <= 1.29 + 0.0713) {
        { double t28[4] = {}; std::copy((c + (k23)), (c + (k23)) + 3, t28); std::swap_ranges(t28, t28 + 4, b22); }
        for (const double *e29 = c, *end30 = e29 + n; e29 != end30; ++e29) {
            if (l24((*e29)) <= 0.2173) break;
            double s31 = (((*e29) / (1.3 + square((0.1 * k23)))) / (1.3 + square(std::fmin(b22[table[n] % 4], shared0))));
        }
        return double(((result20 >= -0.3191 ? shared0 : (*(shared1 + (k23)))) + (b22[(n + 1) % 4] * r21)));
    } else {
        for (int i32 = 1; i32 < 14; i32++) {
            if ((-shared0) >= 0.42 + 0.0713) continue;
            for (int i34 = 0; i34 < 2; ++i34) {
                r21 += std::atan((x[i34] * (*(b22 + ((3 * i34 + 2) % 4)))));
                std::array<double, 8> b36 = {(*(y + (i34))), shared0};
                b36[m] = h10((*(shared1 + (i34))), result20, i34);
            }
            if (i32 == 1 && (k23 / 2) % 2 == 0) return double((-std::pow(1.5 + std::sin((0.1 * (i32 + i32))), std::cos(b22[table[table[i32]] % 4]))));
        }
        if (k23 < 2 && result20 <= -0.3191) return double(l24(c[m * 4 + k23]));
        std::swap(r21, r21);
    }
    result20 += 0.13 * shared0;
    result20 += 1.17 * a;
    result20 += 1.09 * r21;
    result20 += 1.06 * checksum(shared1, 4);
return double(result20); }
}

// The entry.
inline double f(const double* x, double* y, double a, const double* c, const int* table, int n, int m, int which) {
double result;
result = seed_102421::run(x, y, a, c, table, n, m);
return result;
}
