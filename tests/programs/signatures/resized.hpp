// The function resizes, swaps and replaces the caller's vectors.
// adjoin: -f powers --wrt x --emit grad,vjp
// adjoin: -f replaced --wrt x --emit grad,vjp
// adjoin: -f table --wrt x --emit vjp
// adjoin: -f padded --wrt x
// adjoin: -f Filter::run --wrt this,x
// adjoin: -f recorded --wrt x --emit vjp
#pragma once
#include <utility>
#include <vector>

inline double powers(double x, int count, std::vector<double>& out) {
    out.clear();
    for (int i = 0; i < count; ++i) out.push_back(i == 0 ? x : out.back() * x);
    return out.back();
}

inline double replaced(const std::vector<double>& x, std::vector<double>& y) {
    std::vector<double> next(x.size() + 1, y.empty() ? 1 : y[0]);
    for (std::size_t i = 0; i < x.size(); ++i) next[i + 1] = next[i] * x[i];
    y = std::move(next);
    return y.back();
}

inline void table(double x, std::vector<std::vector<double>>& rows) {
    rows.resize(3);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].resize(i + 1, x * x);
}

inline double padded(std::vector<double> x) {
    x.insert(x.begin(), x.back() * x.back());
    x.resize(20, 1);
    double product = 1;
    for (const double each : x) product *= each;
    return product;
}

inline double recorded(double x, std::vector<double>* history) {
    if (history) history->push_back(x);
    return x * x;
}

struct Filter {
    double gain;
    std::vector<double> work;
    double run(const double* x, int n) {
        work.resize(n);
        for (int i = 0; i < n; ++i) work[i] += gain * x[i];
        return work[0] * work[n - 1];
    }
};

#ifdef DERIVATIVES
#include DERIVATIVES
#include <stdexcept>
#include "expect.hpp"

int main() {
    using Vector = std::vector<double>;
    Vector out{9, 9};
    double d_x = 0;
    test::expect_near("powers", powers_grad(2, 5, out, d_x), 32);
    test::expect_near("through the caller's vector", d_x, 80);
    test::expect_all("it is filled", out, {2, 4, 8, 16, 32});
    Vector d_out{1, 10, 100};
    out = {9};
    d_x = 0;
    powers_vjp(2, 3, out, d_x, d_out, 0);
    test::expect_near("weights have the final size", d_x, 1 + 40 + 1200);
    test::expect_all("and are consumed", d_out, {0, 0, 0});
    try {
        powers_vjp(2, 4, out, d_x, d_out, 0);
        test::expect("too few weights", false);
    } catch (const std::out_of_range&) {
    }

    Vector x{2, 3}, d(2), y{5}, d_y{1, 0, 1};
    replaced_vjp(x, y, d, d_y, 1);
    test::expect_all("moved in", y, {5, 10, 30});
    test::expect_all("by the input", d, {30, 20});
    test::expect_all("by the output's first values", d_y, {13, 0, 0});
    d = {0, 0};
    test::expect_near("in place", replaced_grad(x, x, d), 12);
    test::expect_all("in place, by x", d, {12, 4});

    std::vector<Vector> rows{{7}}, d_rows{{1}, {2, 3}, {4, 5, 6}};
    d_x = 0;
    table_vjp(3, rows, d_x, d_rows);
    test::expect_all("nested", {d_x, d_rows[0][0], d_rows[2][2], rows[2][2]}, {120, 1, 0, 9});

    d = {0, 0};
    test::expect_near("by value", padded_grad({2, 3}, d), 54);
    test::expect_all("by value, by x", d, {27, 54});

    d_x = 0;
    recorded_vjp(3, nullptr, d_x, nullptr, 1);
    test::expect_near("no vector at all", d_x, 6);

    Filter filter{2, {1}}, d_filter{0, {0}};
    const double samples[] = {3, 4};
    double d_samples[2] = {};
    test::expect_near("workspace", run_grad(filter, samples, 2, d_filter, d_samples), 56);
    test::expect_all("workspace, by all", {d_filter.gain, d_filter.work[0], d_samples[0], d_samples[1]}, {52, 8, 16, 14});
    return test::verdict();
}
#endif
