// Retyped code reads and writes the caller's memory without knowing how long it is.
// adjoin: -f walked --wrt x --fallback=always
// adjoin: -f viewed --wrt x --fallback=always
// adjoin: -f rows --wrt a,b --fallback=always
// adjoin: -f truncated --wrt x --fallback=always
// adjoin: -f dot --wrt a --fallback=always
// adjoin: -f shift --wrt x --emit vjp --fallback=always
// adjoin: -f reset --wrt x --fallback=always
// adjoin: -f through_context --wrt x --fallback=always
#pragma once

#include <cstdlib>
#include <cstring>
#include <numeric>
#include <valarray>
#include <vector>

template <class T>
struct Strided {
    const T* first;
    int stride;
    const T& operator()(int i) const { return first[i * stride]; }
};

inline double sum_of(const double values[], int n) { return std::accumulate(values, &values[n], 0.0); }

inline double walked(const double* x, int n) {
    const double *last = x + n - 1, own[] = {x[0] * x[0], 1}, *before = last - 1;
    const Strided<double> even = {x, 2};
    double sum = sum_of(own, 2) + sum_of(&even(1), 2) + *last * before[-1];
    for (const double *p = x, *end = x + n; p != end; ++p) sum += static_cast<double>(end - p) * *p;
    return sum;
}

struct Point {
    double x, y;
};

inline double viewed(const double* x) {
    const auto* points = reinterpret_cast<const Point*>(x);
    double* copy = static_cast<double*>(std::malloc(2 * sizeof(double)));
    std::memcpy(copy, x + 1, 2 * sizeof(double));
    const double result = points[1].x * points[0].y + copy[0] * copy[1] + std::valarray<double>(x, 4).sum();
    std::free(copy);
    return result;
}

inline double rows(const double a[][2], const double* const* b) { return sum_of(&a[0][1], 3) * b[1][0]; }

inline double truncated(const double* x) { return x[0] * std::accumulate(x, x + 2, 0); }

inline double dot(const double* a, const double* b) { return a[0] * b[0] + a[1] * b[1]; }

inline void shift(const double* x, double* y, int n) {
    for (int i = 0; i < n; ++i) y[i] = x[i] * x[i + 1];
}

inline double reset(const double* x, double* y) {
    const double& first = x[0];
    y[0] = 0;
    y[2] += 1;
    return first + x[0] + x[1] * x[1];
}

inline double integrate(double (*integrand)(double, const void*), const void* context) {
    return integrand(1, context) + integrand(2, context);
}

inline double line(double t, const void* context) {
    const double* p = static_cast<const double*>(context);
    return p[0] + p[1] * p[1] * t;
}

inline double through_context(const double* x) { return integrate(line, x); }

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    using test::expect_all;
    using Values = std::vector<double>;
    const Values x = {2, 3, 5, 7};
    Values d(4);
    test::expect_near("walked", walked_grad(x.data(), 4, d.data()), walked(x.data(), 4));
    expect_all("walked", d, {8, 10, 3, 5});
    d.assign(4, 0);
    test::expect_near("viewed", viewed_grad(x.data(), d.data()), 47);
    expect_all("viewed", d, {1, 11, 7, 1});

    const double a[2][2] = {{2, 3}, {5, 7}};
    const double* b[] = {nullptr, &x[1]};
    double d_a[2][2] = {}, d_b10 = 0;
    double* d_b[] = {nullptr, &d_b10};
    rows_grad(a, b, d_a, d_b);
    expect_all("rows", {d_a[0][0], d_a[0][1], d_a[1][0], d_a[1][1], d_b10}, {0, 3, 3, 3, 15});

    const Values halves = {1.5, 2.5};
    d.assign(2, 0);
    truncated_grad(halves.data(), d.data());
    expect_all("an integer sum", d, {3, 0});

    d.assign(2, 0);
    dot_grad(x.data(), x.data(), d.data());
    expect_all("a parameter without an adjoint is a constant", d, {2, 3});

    Values y = x;
    d = {1, 10, 100, 1000};
    shift_vjp(y.data(), y.data(), 2, d.data(), d.data());
    expect_all("in place", y, {6, 15, 5, 7});
    expect_all("in place", d, {3, 52, 130, 1000});

    // The write leaves the same value, and must cut the derivative all the same.
    y = {0, 3, 5};
    d.assign(3, 0);
    test::expect_near("overwritten", reset_grad(y.data(), y.data(), d.data()), 9);
    expect_all("overwritten", d, {0, 6, 0});
    expect_all("overwritten", y, {0, 3, 6});

    d.assign(2, 0);
    through_context_grad(x.data(), d.data());
    expect_all("context", d, {2, 18});
    return test::verdict();
}
#endif
