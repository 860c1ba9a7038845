// BLAS in loops and recursion, with buffers that are shared, swapped and used again.
// adjoin: -f summed --wrt x --emit grad,jvp,hvp --fallback=none
// adjoin: -f power_method --wrt x --emit grad,jvp,hvp --fallback=none
// adjoin: -f conjugate_gradients --wrt x --fallback=none
// adjoin: -f factored_copy --wrt x --emit grad,jvp,hvp --fallback=none
// adjoin: -f recursive --wrt x --emit grad,jvp,hvp --fallback=none
// adjoin: -f either_is_data --wrt x --emit grad,jvp,hvp --fallback=none
// links: -llapacke -lopenblas
#pragma once
#include <lapacke.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "operands.h"

inline double summed(const double* x, const double* data, int n) {
    double sum = 0, a[9];
    std::vector<double> y(3);
    lapack_int pivots[3];
    for (int i = 0; i < n; ++i) {
        cblas_dgemv(CblasRowMajor, CblasNoTrans, 3, 2, 1, x, 2, data + 2 * i, 1, 0, y.data(), 1);
        std::memcpy(a, x + 6, sizeof a);
        a[0] += i;
        LAPACKE_dgesv(LAPACK_ROW_MAJOR, 3, 1, a, 3, pivots, y.data(), 1);
        sum += std::log(1 + cblas_ddot(3, y.data(), 1, y.data(), 1));
    }
    return sum * sum;
}

inline double power_method(const double* x, int steps) {
    double* u = static_cast<double*>(std::malloc(3 * sizeof(double)));
    double* v = static_cast<double*>(std::malloc(3 * sizeof(double)));
    cblas_dcopy(3, x, 1, u, 1);
    for (int i = 0; i < steps; ++i) {
        cblas_dgemv(CblasColMajor, CblasNoTrans, 3, 3, x[12], x + 3, 3, u, 1, 0, v, 1);
        cblas_dscal(3, 1 / cblas_dnrm2(3, v, 1), v, 1);
        std::swap(u, v);
    }
    const double result = u[0] + 2 * u[1];
    std::free(u);
    std::free(v);
    return result;
}

inline double conjugate_gradients(const double* x) {
    std::vector<double> a(16), u(4), r(x, x + 4), p = r, q(4);
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, 4, 4, 4, 1, x + 4, 4, x + 4, 4, 0, a.data(), 4);
    for (int i = 0; i < 4; ++i) a[5 * i] += 2;
    double residual = cblas_ddot(4, r.data(), 1, r.data(), 1);
    while (residual > 1e-26) {
        cblas_dgemv(CblasColMajor, CblasNoTrans, 4, 4, 1, a.data(), 4, p.data(), 1, 0, q.data(), 1);
        const double step = residual / cblas_ddot(4, p.data(), 1, q.data(), 1);
        cblas_daxpy(4, step, p.data(), 1, u.data(), 1);
        cblas_daxpy(4, -step, q.data(), 1, r.data(), 1);
        const double next = cblas_ddot(4, r.data(), 1, r.data(), 1);
        cblas_dscal(4, next / residual, p.data(), 1);
        cblas_daxpy(4, 1, r.data(), 1, p.data(), 1);
        residual = next;
    }
    return u[0] * u[3];
}

inline double factored_copy(const double* x, int n) {
    const std::vector<double> a(x, x + n * n), b(x + n * n, x + n * n + n);
    std::vector<double> lu = a, y = b;
    std::vector<lapack_int> pivots(n);
    LAPACKE_dgesv(LAPACK_COL_MAJOR, n, 1, lu.data(), n, pivots.data(), y.data(), n);
    std::vector<double> z = y;
    cblas_dgemv(CblasColMajor, CblasTrans, n, n, 1, a.data(), n, y.data(), 1, 1, z.data(), 1);
    return cblas_ddot(n, z.data(), 1, b.data(), 1) + a[1] * y[0] + lu[0];
}

inline double descend(const double* a, const double* v, int depth) {
    if (depth == 0) return v[0] * v[1];
    double w[2];
    cblas_dgemv(CblasColMajor, CblasNoTrans, 2, 2, 1, a, 2, v, 1, 0, w, 1);
    return descend(a, w, depth - 1) + cblas_dnrm2(2, w, 1);
}

inline double recursive(const double* x, int depth) { return descend(x, x + 4, depth); }

inline double either_is_data(const double* x, const double* data, bool is_first) {
    double w[2] = {1, 2};
    cblas_dgemv(CblasColMajor, CblasNoTrans, 2, 2, 1, is_first ? x : data, 2, is_first ? data : x + 4, 1, 1, w, 1);
    cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, 2, is_first ? data : x, 2, w, 1);
    return w[0] * w[1] * cblas_dnrm2(2, is_first ? x : data, 1) * x[cblas_idamax(3, data, 1)];
}

#ifdef DERIVATIVES
#include DERIVATIVES

int main() {
    const std::vector<double> numbers = inputs(40);
    const double* data = numbers.data() + 11;
    check_modes("summed", MODES(summed), inputs(15), data, 4);
    check_modes("power method", MODES(power_method), inputs(13), 6);
    check("conjugate gradients", conjugate_gradients, conjugate_gradients_grad, inputs(20));
    check_modes("factored copy", MODES(factored_copy), inputs(12), 3);
    check_modes("recursive", MODES(recursive), inputs(6), 3);
    for (const bool is_first : {false, true}) check_modes("either is data", MODES(either_is_data), inputs(6), data, is_first);
    return test::verdict();
}
#endif
