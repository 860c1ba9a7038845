// LAPACKE's factorisations and solves, also where they fail.
// adjoin: -f pick --wrt x --emit grad,jvp,hvp --fallback=none
// ir shows: cholesky factor_lu solve_lu
// adjoin: -f large --wrt x --emit grad,jvp,hvp --fallback=none
// adjoin: -f oblong --wrt x --emit grad,jvp,hvp --fallback=none
// adjoin: -f failing --wrt x --emit grad,jvp,hvp --fallback=none
// adjoin: -f single --wrt x --emit grad,hvp --fallback=none
// links: -llapacke -lopenblas
#pragma once
#include <lapacke.h>

#include "operands.h"

inline double pick(const double* x, const Call& o) {
    Operands in(x);
    double *a = in.a.data(), *b = in.b.data(), *c = in.c.data();
    const char part = o.part == CblasUpper ? 'U' : 'l';
    lapack_int pivots[leading] = {};
    int info = 0;
    switch (o.which) {
        case 0: info = LAPACKE_dpotrf(o.layout, part, o.n, a, leading); break;
        case 1: info = LAPACKE_dpotrs(o.layout, part, o.n, o.k, a, leading, b, leading); break;
        case 2: info = LAPACKE_dposv(o.layout, part, o.n, o.k, a, leading, b, leading); break;
        case 3: info = LAPACKE_dgesv(o.layout, o.n, o.k, c, leading, pivots, b, leading); break;
        case 4: info = LAPACKE_dgetrf(o.layout, o.m, o.n, c, leading, pivots); break;
        default:
            info = LAPACKE_dgetrf(o.layout, o.n, o.n, c, leading, pivots);
            info += LAPACKE_dgetrs(o.layout, o.first == CblasTrans ? 'T' : 'N', o.n, o.k, c, leading, pivots, b, leading);
    }
    return in.weight() + 100 * info + pivots[0] + 0.1 * pivots[1] + 0.01 * pivots[2];
}

/// Crosses the blocks of the reverse rules, and factors one buffer twice.
inline double large(const double* x, int layout, char part, int n) {
    std::vector<double> a(n * n), b(n);
    std::vector<lapack_int> pivots(n);
    const auto fill = [&] {
        for (int i = 0; i < n * n; ++i) a[i] = std::sin(x[i % 5] * (1 + i % 7) + i * i % 61);
        for (int i = 0; i < n; ++i) a[i * n + i] += 3 * std::sqrt(n);
    };
    for (int i = 0; i < n; ++i) b[i] = n * std::cos(x[i % 5] + i);
    double sum = 0;
    fill();
    LAPACKE_dpotrf(layout, part, n, a.data(), n);
    LAPACKE_dpotrs(layout, part, n, 1, a.data(), n, b.data(), layout == LAPACK_ROW_MAJOR ? 1 : n);
    for (int i = 0; i < n; ++i) sum += std::log(a[i * n + i]);
    fill();
    LAPACKE_dgesv(layout, n, 1, a.data(), n, pivots.data(), b.data(), layout == LAPACK_ROW_MAJOR ? 1 : n);
    for (int i = 0; i < n; ++i) sum += std::log(a[i * n + i]) + b[i] * b[i];
    return sum;
}

inline double oblong(const double* x, int m, int n) {
    std::vector<double> a(m * n);
    std::vector<lapack_int> pivots(m);
    for (int i = 0; i < m * n; ++i) a[i] = std::sin(x[i % 5] + i * i % 61) + (i % m == i / m ? 20 : 0);
    LAPACKE_dgetrf(LAPACK_COL_MAJOR, m, n, a.data(), m, pivots.data());
    double sum = 0;
    for (int i = 0; i < m * n; ++i) sum += std::sin(a[i] + i);
    return sum / m;
}

/// The matrix is singular and not positive. `used` is the entry of it that the result has.
inline double failing(const double* x, int which, double addend, int used) {
    double a[4] = {x[0] + addend, 2 * x[0], -x[1], -2 * x[1]}, b[2] = {x[2], x[3]};
    lapack_int pivots[2];
    const int info = which == 0 ? LAPACKE_dposv(LAPACK_COL_MAJOR, 'L', 2, 1, a, 2, b, 2)
                                : LAPACKE_dgesv(LAPACK_COL_MAJOR, 2, 1, a, 2, pivots, b, 2);
    return info * b[0] * b[1] + (used < 0 ? 0 : a[used]);
}

/// x1 / x0^2
inline float single(const float* x) {
    float a = x[0], other = x[0], b = x[1];
    lapack_int pivot;
    LAPACKE_sposv(LAPACK_ROW_MAJOR, 'U', 1, 1, &a, 1, &b, 1);
    LAPACKE_sgesv(LAPACK_ROW_MAJOR, 1, 1, &other, 1, &pivot, &b, 1);
    return b;
}

#ifdef DERIVATIVES
#include <array>
#include <stdexcept>

#include DERIVATIVES

static void check_failures() {
    const std::vector<double> x = {1, 2, 3, 4};
    const auto outcome = [&](int which, double addend, int used) {
        std::vector<double> d_x(4);
        const double value = failing_grad(x.data(), which, addend, used, d_x.data());
        test::expect("the value after a failure", value == failing(x.data(), which, addend, used));
        std::vector<double> direction(4, 1);
        double tangent = 0;
        failing_jvp(x.data(), which, addend, used, direction.data(), tangent);
        test::expect_near("the tangent after a failure", tangent, d_x[0] + d_x[1] + d_x[2] + d_x[3]);
        return d_x;
    };
    test::expect_all("the triangle that potrf leaves alone", outcome(0, 0, 2), {0, -1, 8, 6});
    test::expect_all("the right side of a singular system", outcome(1, 0, -1), {0, 0, 8, 6});
    test::expect_all("posv of NaN", outcome(0, NAN, -1), {0, 0, -20, -15});
    test::expect_all("gesv of NaN", outcome(1, NAN, -1), {0, 0, -16, -12});
    for (int which = 0; which < 2; ++which) {
        bool has_thrown = false;
        try {
            outcome(which, 0, 3);
        } catch (const std::domain_error&) {
            has_thrown = true;
        }
        test::expect("the factor of a failure has no derivative", has_thrown);
        std::vector<double> direction(4, 1), d_x(4), product(4);
        double tangent = 0;
        failing_jvp(x.data(), which, 0, 3, direction.data(), tangent);
        test::expect("and no tangent", std::isnan(tangent));
        test::expect("and no hvp", test::throws<std::domain_error>([&] { failing_hvp(x.data(), which, 0, 3, direction.data(), d_x.data(), product.data()); }));
        failing_hvp(x.data(), which, 0, -1, direction.data(), d_x.data(), product.data());
        test::expect_all("the hvp if it is not used", product, {0, 0, 2, 2});
    }
}

int main() {
    for (const auto& [m, n, k] : {std::array{5, 3, 2}, {2, 4, 1}, {3, 1, 3}, {1, 2, 0}, {0, 0, 1}})
        for (int options = 0; options < 8; ++options)
            for (int which = 0; which < 6; ++which) {
                const Call call = call_of(which, options, m, n, k);
                check_modes(name_of(call), MODES(pick), inputs(), call);
            }
    for (const int layout : {LAPACK_COL_MAJOR, LAPACK_ROW_MAJOR})
        for (const char part : {'L', 'U'})
            for (const int n : {48, 101}) check_modes("large", MODES(large), inputs(5), layout, part, n);
    for (const auto& [m, n] : {std::pair(20, 70), {70, 20}}) check_modes("oblong", MODES(oblong), inputs(5), m, n);
    check_failures();
    const float x[] = {4, 8};
    float d_x[2] = {};
    test::expect_near("the value in single precision", single_grad(x, d_x), 0.5, 1e-6);
    test::expect_all("single precision", {d_x, d_x + 2}, {-0.25, 0.0625}, 1e-6);
    float direction[] = {1, 0}, product[2] = {};
    single_hvp(x, direction, d_x, product);
    test::expect_all("an hvp in single precision", {product, product + 2}, {0.1875, -0.03125}, 1e-6);
    return test::verdict();
}
#endif
