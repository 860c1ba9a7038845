// Level 3 of CBLAS, in both layouts and with every option.
// adjoin: -f pick --wrt x --emit grad,jvp,hvp --fallback=none
// ir shows: add_product subtract_product solve_triangular
// adjoin: -f layers --wrt x --emit grad,jvp,hvp --fallback=none
// ir shows: multiply add_adjoint
// adjoin: -f unset --wrt x --emit grad,jvp,hvp --fallback=none
// adjoin: -f in_the_callers_memory --wrt x --emit grad,jvp,hvp --fallback=none
// adjoin: -f single --wrt x --fallback=none
// links: -lopenblas
#pragma once
#include "operands.h"

inline double pick(const double* x, const Call& o) {
    Operands in(x);
    double *a = in.a.data(), *b = in.b.data(), *c = in.c.data();
    if (o.which == 0) cblas_dgemm(o.layout, o.first, o.second, o.m, o.n, o.k, in.alpha, a, leading, b, leading, in.beta, c, leading);
    if (o.which == 1) cblas_dsyrk(o.layout, o.part, o.first, o.n, o.k, in.alpha, b, leading, in.beta, c, leading);
    if (o.which == 2) cblas_dtrsm(o.layout, o.side, o.part, o.first, o.diagonal, o.m, o.n, in.alpha, a, leading, b, leading);
    // These constants need no loop.
    if (o.which == 3) {
        cblas_dgemm(o.layout, o.first, o.second, o.m, o.n, o.k, 1, a, leading, b, leading, 0, c, leading);
        cblas_dgemm(o.layout, o.first, o.second, o.m, o.n, o.k, -1, c, leading, b, leading, 1, a, leading);
        for (int i = 0; i < room; ++i) c[i] = std::sin(c[i]);
        cblas_dgemm(o.layout, o.first, o.second, o.m, o.n, o.k, 1, c, leading, c, leading, 1, b, leading);
    }
    return in.weight();
}

/// The options are constants, one factor is passive, and operands are overwritten by later steps.
inline double layers(const double* x, const double* data, int steps) {
    std::vector<double> state(6), next(6);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, 3, 2, 4, 1, x, 4, data, 4, 0, state.data(), 2);
    for (int step = 0; step < steps; ++step) {
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, 3, 2, 3, 0.5, x + 12, 3, state.data(), 2, 0, next.data(), 2);
        cblas_dtrsm(CblasRowMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasUnit, 3, 2, 1, x, 4, next.data(), 2);
        for (int i = 0; i < 6; ++i) state[i] = std::tanh(next[i]);
    }
    return cblas_ddot(6, state.data(), 1, state.data(), 1);
}

/// What is multiplied by zero holds NaN, and so does a row of the last product that is not used.
inline double unset(const double* x, double zero) {
    double c[4] = {NAN, NAN, NAN, NAN}, unread[4] = {NAN, NAN, NAN, NAN}, partly[4] = {1, NAN, 2, NAN}, y[2];
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 2, 2, 3, x[0], x, 2, x + 3, 3, zero, c, 2);
    cblas_daxpy(4, zero, unread, 1, c, 1);
    cblas_dgemv(CblasColMajor, CblasNoTrans, 2, 2, zero, unread, 2, x, 1, 2, c, 1);
    cblas_dgemv(CblasColMajor, CblasNoTrans, 2, 2, 1, partly, 2, c, 1, 0, y, 1);
    return y[0] * c[3];
}

inline double in_the_callers_memory(const double* x, double* work) {
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, 2, 2, 3, 1, x, 3, x + 6, 3, 0, work, 2);
    cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasUnit, 2, work, 2, work + 2, 1);
    return cblas_dnrm2(4, work, 1);
}

/// 2 x0 (x0 x2 + x1 x3)
inline float single(const float* x) {
    float y[2] = {0, 0};
    cblas_sgemv(CblasRowMajor, CblasNoTrans, 1, 2, 2, x, 2, x + 2, 1, 0, y, 1);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 1, 1, 1, 1, x, 1, y, 1, 1, y + 1, 1);
    return y[1];
}

#ifdef DERIVATIVES
#include <array>

#include DERIVATIVES

int main() {
    for (const auto& [m, n, k] : {std::array{3, 4, 2}, {1, 3, 4}, {4, 1, 1}, {4, 3, 1}, {2, 3, 0}, {0, 2, 2}})
        for (int options = 0; options < 64; ++options)
            for (int which = 0; which < 4; ++which) {
                const int relevant[] = {35, 7, 31, 35};
                const Call call = call_of(which, options, m, n, k);
                if ((options & ~relevant[which]) == 0) check_modes(name_of(call), MODES(pick), inputs(), call);
            }
    for (int which = 0; which < 3; ++which)
        for (const auto& [alpha, beta] : {std::pair(0, 0), {1, 0}, {1, 1}}) {
            std::vector<double> x = inputs();
            x[0] = alpha;
            x[1] = beta;
            check_modes("factors for which BLAS skips work", MODES(pick), x, call_of(which, 0, 3, 4, 2));
        }
    const std::vector<double> data = inputs(8);
    check_modes("layers", MODES(layers), inputs(21), data.data(), 3);
    check_modes("unset", MODES(unset), inputs(9), 0.0);
    double work[4] = {};
    const auto with_output = [](const double* at, double* output, double* dot_x, double& dot_result) {
        double dot_output[4] = {NAN, NAN, NAN, NAN};
        return in_the_callers_memory_jvp(at, output, dot_x, dot_output, dot_result);
    };
    check_modes("the caller's memory", in_the_callers_memory, in_the_callers_memory_grad, with_output, in_the_callers_memory_hvp, inputs(12), &work[0]);
    const float x[] = {1, 2, 3, 4};
    float d_x[4] = {};
    test::expect("the value in single precision", single_grad(x, d_x) == 22);
    test::expect_all("single precision", {d_x, d_x + 4}, {28, 8, 2, 4});
    return test::verdict();
}
#endif
