// Copies and snapshots cost what is changed, and not what is there: the bytes at n and at 10 n are the same.
// adjoin: -f head --wrt x
// adjoin: -f by_value --wrt x
// adjoin: -f patched --wrt x
// adjoin: -f kept --wrt x
// adjoin: -f sparse_steps --wrt k --no-alias --memory 1G
// ir shows: snapshots
// adjoin: -f sparse_stored --wrt k --no-alias
// adjoin: -f stages --wrt x
// builds: optimized
#pragma once
#include <cmath>
#include <vector>

using Vector = std::vector<double>;

inline double head(const Vector& x) {
    auto copy = x;
    return copy[0] * copy[1];
}

inline double first_two(Vector copy) {
    copy[0] *= copy[1];
    return copy[0] * copy[0];
}
inline double by_value(const Vector& x) { return first_two(x) + x[0] + first_two(x); }

inline double patched(const Vector& x, int k) {
    Vector copy = x;
    for (int i = 0; i < k; ++i) copy[i] *= copy[i];
    double sum = 0;
    for (const double value : copy) sum += value;
    return sum;
}

/// The original changes, so the copy cannot read through to it.
inline double kept(const double* x) {
    Vector now(x, x + 40);
    const Vector before = now;
    for (double& value : now) value *= value;
    return before[3] * now[3] + before[39];
}

/// Each step changes two cells, which are known only as it runs.
inline double sparse_steps(double k, double* cells, const int* picks, int steps) {
    for (int t = 0; t < steps; ++t)
        for (int j = 0; j < 2; ++j) cells[picks[(t + j) % 4]] *= k;
    return cells[picks[0]];
}
inline double sparse_stored(double k, double* cells, const int* picks, int steps) { return sparse_steps(k, cells, picks, steps); }

/// Each array is dead once the next has been made from it.
inline double stages(const double* x, int n) {
    Vector a(n), b(n);
    for (int i = 0; i < n; ++i) a[i] = 2 * x[i];
    for (int i = 0; i < n; ++i) b[i] = a[i] + a[n - 1 - i];
    Vector c(n);
    for (int i = 0; i < n; ++i) c[i] = b[i] - 3 * b[0];
    Vector d(n);
    for (int i = 0; i < n; ++i) d[i] = c[i] + c[n - 1 - i];
    return d[1] + d[2];
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "counting_new.hpp"
#include "expect.hpp"

template <class Work>
double bytes_of(const Work& work) {
    adjoin::release_memory();
    return test::peak_of(work);
}

Vector measure(int n) {
    const Vector x(n, 3);
    Vector d_x, bytes;
    const auto check = [&](const char* what, const Vector& want, const auto& work) {
        d_x.assign(n, 0);
        bytes.push_back(bytes_of(work));
        test::expect_all(what, {d_x[0], d_x[1], d_x[2], d_x[n - 1]}, want);
    };
    check("head", {3, 3, 0, 0}, [&] { head_grad(x, d_x); });
    check("by value", {109, 108, 0, 0}, [&] { by_value_grad(x, d_x); });
    check("patched", {6, 6, 1, 1}, [&] { patched_grad(x, 2, d_x); });
    const int picks[] = {0, n - 1, n / 2, 7};
    for (const auto gradient : {sparse_steps_grad, sparse_stored_grad}) {
        Vector cells(n, 1);
        check("sparse", {50 * std::pow(1.01, 49), 0, 0, 0}, [&] { gradient(1.01, cells.data(), picks, 100, d_x[0]); });
    }
    return bytes;
}

int main() {
    const int n = 100000;
    const Vector small = measure(n), large = measure(10 * n);
    for (std::size_t i = 0; i < small.size(); ++i)
        test::expect("bytes of case " + std::to_string(i), large[i] < small[i] + 20000 && large[i] < 8 * n);

    Vector x(n, 2), d_x(n);
    test::expect_near("kept: value", kept_grad(x.data(), d_x.data()), 10);
    test::expect_all("kept", {d_x[3], d_x[4], d_x[39]}, {12, 0, 1});

    d_x.assign(n, 0);
    test::expect("eight arrays take turns", bytes_of([&] { stages_grad(x.data(), n, d_x.data()); }) < 4.5 * 8 * n);
    test::expect_all("stages", {d_x[0], d_x[1], d_x[2], d_x[3], d_x[n - 2], d_x[n - 1]}, {-24, 4, 4, 0, 4, -24});
    return test::verdict();
}
#endif
