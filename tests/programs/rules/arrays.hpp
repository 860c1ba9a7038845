// Rules for a solver in the style of C, and for functions of containers.
// adjoin: -f solved --wrt x --emit grad,jvp
// adjoin: -f stepped --wrt x --emit vjp --no-alias
// adjoin: -f stepped --wrt x --emit jacobian,sparse-jacobian --size x=2,y=2 --no-alias --fallback=auto
// adjoin: -f resized --wrt x --emit grad,jvp
// adjoin: -f shifted --wrt x
// adjoin: -f rows --wrt x
// adjoin: -f onto --wrt x --emit vjp --no-alias
// rounds: --fallback=none --fallback=always
#pragma once
#include <array>
#include <vector>

#include "adjoin/rules.hpp"

struct Context;
Context* shared_context();
/// x[order[i]] = b[i] / (a[i] * scales[i]). A null `scales` is all ones.
extern "C" int solve(Context* context, int n, const int* order, const double* scales, const double* a, const double* b,
                     double* x);

inline void solve_vjp(Context* context, int n, const int* order, const double* scales, const double* a, const double* b,
                      double* x, double* d_a, double* d_b, double* d_x) {
    solve(context, n, order, scales, a, b, x);
    for (int i = 0; i < n; ++i) {
        const double weight = d_x[order[i]] / (a[i] * (scales ? scales[i] : 1));
        d_b[i] += weight;
        d_a[i] -= weight * b[i] / a[i];
        d_x[order[i]] = 0;
    }
}
inline void solve_jvp(Context*, int n, const int* order, const double* scales, const double* a, const double* b, double*,
                      const double* dot_a, const double* dot_b, double* dot_x) {
    for (int i = 0; i < n; ++i)
        dot_x[order[i]] = (dot_b[i] - b[i] * dot_a[i] / a[i]) / (a[i] * (scales ? scales[i] : 1));
}
ADJOIN_VJP(solve, solve_vjp);
ADJOIN_JVP(solve, solve_jvp);
ADJOIN_SIZES(solve, [](Context*, int n, auto...) { return adjoin::sizes(adjoin::as_is, n, n, n, n, n); });

inline double solved(double x) {
    double sum = 0;
    int order[2] = {0, 1};
    for (int round = 0; round < 2; ++round) {
        const std::vector<double> a = {x, 2};
        const double b[2] = {1, x * x}, scales[2] = {2, 4};
        double y[2] = {x, x};
        if (solve(shared_context(), 2, order, round == 0 ? nullptr : scales, a.data(), b, y) != -3) return 0;
        sum += y[0] + 10 * y[1];
        order[0] = 1;
        order[1] = 0;
    }
    return sum;
}

inline void stepped(const double* x, double* y, Context* context) {
    const int order[2] = {0, 1};
    y[0] = 1;
    y[1] = x[0];
    for (int step = 0; step < 2; ++step) {
        const double last[2] = {y[0], y[1]};
        solve(context, 2, order, nullptr, x, last, y);
    }
}

inline void twice(const double* x, double* y) {
    for (int i = 0; i < 2; ++i) y[i] = 2 * x[i];
}
inline void twice_jvp(const double*, double*, const double* dot_x, double* dot_y) { twice(dot_x, dot_y); }
ADJOIN_JVP(twice, twice_jvp);
ADJOIN_SIZES(twice, [](auto...) { return adjoin::sizes(2, 2); });
inline void onto(const double* x, double* y) { twice(x, y); }

inline double shifted(double x, int by) {
    const int order[2] = {0, 1};
    const double a[2] = {2, 2};
    double v[4] = {x, x * x, 0, 0};
    solve(shared_context(), 2, order, nullptr, a, v, v + by);
    return v[3];
}

inline void add_both(double x, double& a, std::vector<double>& b) {
    a += x;
    b[0] += x * x;
}
inline void add_both_vjp(double x, double&, std::vector<double>&, double& d_x, double& d_a, std::vector<double>& d_b) {
    d_x += d_a + 2 * x * d_b[0];
}
ADJOIN_VJP(add_both, add_both_vjp);

inline double rows(double x, int row) {
    std::vector<std::vector<double>> v = {{0}, {0}};
    add_both(x, v[row][0], v[0]);
    return v[0][0] + v[1][0];
}

using Points = std::vector<std::array<double, 2>>;
/// Appends the product of each point's coordinates, and returns the sums of those.
std::array<double, 2> collect(const Points& points, std::vector<double>& products);
inline void collect_vjp(const Points& points, std::vector<double>& products, Points& d_points,
                        std::vector<double>& d_products, const std::array<double, 2>& seed) {
    for (std::size_t i = 0; i < points.size(); ++i)
        for (int k = 0; k < 2; ++k) d_points[i][k] += seed[k] + d_products[products.size() + i] * points[i][1 - k];
}
ADJOIN_VJP(collect, collect_vjp);

inline double resized(double x) {
    std::vector<double> products = {x * x};
    const std::array<double, 2> sums = collect({{x, 2}, {x, x * x}}, products);
    return products[0] + 10 * products[1] + 100 * products[2] + sums[0] * sums[1] + static_cast<double>(products.size());
}

#ifdef DERIVATIVES
#include <stdexcept>

#include DERIVATIVES
#include "expect.hpp"

struct Context {
    int status = -3;
};
Context* shared_context() {
    static Context context;
    return &context;
}
int solve(Context* context, int n, const int* order, const double* scales, const double* a, const double* b, double* x) {
    for (int i = 0; i < n; ++i) x[order[i]] = b[i] / (a[i] * (scales ? scales[i] : 1));
    return context->status;
}
std::array<double, 2> collect(const Points& points, std::vector<double>& products) {
    std::array<double, 2> sums = {};
    for (const auto& point : points) {
        products.push_back(point[0] * point[1]);
        sums = {sums[0] + point[0], sums[1] + point[1]};
    }
    return sums;
}

template <class Jvp>
std::vector<double> along(Jvp jvp, double x) {
    double one = 1, slope = 0;
    const double value = jvp(x, one, slope);
    return {value, slope};
}

int main() {
    using namespace test;
    // 6 / x + 5.125 x^2
    expect_all("solved", at(solved_grad, 2), {3 + 20.5, -1.5 + 20.5});
    expect_all("solved, forward", along(solved_jvp, 2), {3 + 20.5, -1.5 + 20.5});

    // 1 / x0^2 and x0 / x1^2
    const double x[2] = {2, 4};
    double y[2] = {}, d_x[2] = {}, d_y[2] = {1, 10};
    stepped_vjp(x, y, shared_context(), d_x, d_y);
    expect_all("in steps", {y[0], y[1], d_x[0], d_x[1], d_y[0], d_y[1]}, {0.25, 0.125, -0.25 + 0.625, -0.625, 0, 0});
    std::vector<double> jacobian(4);
    stepped_jacobian(x, y, shared_context(), jacobian.data());
    expect_all("a Jacobian", jacobian, {-0.25, 0, 0.0625, -0.0625});
    adjoin::Sparse sparse;
    stepped_sparse_jacobian(x, y, shared_context(), sparse);
    expect_all("a sparse one", {sparse.at(0, 0), sparse.at(0, 1), sparse.at(1, 0), sparse.at(1, 1)}, jacobian);

    double both[4] = {2, 4}, d_both[4] = {0, 0, 1, 10};
    onto_vjp(both, both + 2, d_both, d_both + 2);
    expect_all("the caller's arrays", {both[2], both[3], d_both[0], d_both[1]}, {4, 8, 2, 20});
    expect_all("neighbours", at(shifted_grad, 3, 2), {4.5, 3});
    expect_all("two rows", at(rows_grad, 3, 1), {12, 7});
    for (const int by : {0, 1}) expect("an overlap", throws<std::invalid_argument>([&] { at(shifted_grad, 3, by); }));
    expect("two outputs that overlap", throws<std::invalid_argument>([] { at(rows_grad, 3, 0); }));

    // x^2 + 20 x + 100 x^3 + 2 x (2 + x^2) + 3
    expect_all("resized", at(resized_grad, 2), {4 + 40 + 800 + 24 + 3, 4 + 20 + 1200 + 28});
    expect_all("resized, forward", along(resized_jvp, 2), {4 + 40 + 800 + 24 + 3, 4 + 20 + 1200 + 28});
    return verdict();
}
#endif
