// What the programs that call BLAS share: operands with gaps between their entries, and every choice of options.
#pragma once
#include <cblas.h>

#include <cmath>
#include <vector>

/// Options that are known only at run time.
struct Call {
    int which;
    CBLAS_ORDER layout;
    CBLAS_TRANSPOSE first, second;
    CBLAS_UPLO part;
    CBLAS_DIAG diagonal;
    CBLAS_SIDE side;
    int m, n, k, x_step, y_step;
};

constexpr int leading = 5;
constexpr int room = leading * leading;

/// Two numbers and three arrays, all from `x`.
struct Operands {
    explicit Operands(const double* x)
        : alpha(x[0]), beta(x[1]), a(x + 2, x + 2 + room), b(x + 2 + room, x + 2 + 2 * room), c(x + 2 + 2 * room, x + 2 + 3 * room) {
        for (int i = 0; i < leading; ++i) a[i * leading + i] += 4;
    }

    /// A number that tells every entry from every other, also in the gaps.
    double weight() const {
        double sum = 0;
        for (int i = 0; i < room; ++i) sum += std::sin(a[i] + i) + std::sin(b[i] + 0.7 * i) + std::sin(c[i] - 0.4 * i);
        return sum;
    }

    double alpha, beta;
    std::vector<double> a, b, c;
};

#ifdef DERIVATIVES
#include <string>

#include "differences.hpp"

inline std::vector<double> inputs(std::size_t count = 2 + 3 * room) {
    std::vector<double> x(count);
    for (std::size_t i = 0; i < count; ++i) x[i] = std::sin(0.9 + 1.7 * i + 0.31 * i * i);
    return x;
}

template <class Function, class Gradient, class... Rest>
void check(const std::string& name, Function f, Gradient gradient, std::vector<double> x, const Rest&... rest) {
    std::vector<double> got(x.size()), want;
    test::expect_near(name + ": value", gradient(x.data(), rest..., got.data()), f(x.data(), rest...), 1e-11);
    for (double& input : x) want.push_back(test::slope_of([&] { return f(x.data(), rest...); }, input));
    test::expect_all(name, got, want, test::differences_tolerance);
}

template <class Function, class Gradient, class Jvp, class Hvp, class... Rest>
void check_modes(const std::string& name, Function f, Gradient gradient, Jvp jvp, Hvp hvp, const std::vector<double>& x, const Rest&... rest) {
    check(name, f, gradient, x, rest...);
    test::expect_jvp(name, f, jvp, x, rest...);
    test::expect_hvp(name, gradient, hvp, x, rest...);
}
#define MODES(f) f, f##_grad, f##_jvp, f##_hvp

/// The six bits of `options` choose among the enumerations.
inline Call call_of(int which, int options, int m, int n, int k, int x_step = 1, int y_step = 1) {
    return {which, options & 1 ? CblasRowMajor : CblasColMajor, options & 2 ? CblasTrans : CblasNoTrans,
            options & 32 ? CblasConjTrans : CblasNoTrans, options & 4 ? CblasUpper : CblasLower,
            options & 8 ? CblasUnit : CblasNonUnit, options & 16 ? CblasRight : CblasLeft, m, n, k, x_step, y_step};
}

inline std::string name_of(const Call& call) {
    std::string name = "call";
    for (const int number : {call.which, int(call.layout), int(call.first), int(call.second), int(call.part), int(call.diagonal),
                             int(call.side), call.m, call.n, call.k, call.x_step, call.y_step})
        name += " " + std::to_string(number);
    return name;
}
#endif
