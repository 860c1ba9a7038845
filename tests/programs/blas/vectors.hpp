// Levels 1 and 2 of CBLAS, with every kind of step.
// adjoin: -f pick --wrt x --emit grad,jvp,hvp --fallback=none
// adjoin: -f length --wrt x --fallback=none
// adjoin: -f squared_length --wrt x --emit grad,jvp,hvp --fallback=none
// links: -lopenblas
#pragma once
#include "operands.h"

inline double pick(const double* x, const Call& o) {
    Operands in(x);
    double *a = in.a.data(), *b = in.b.data(), *c = in.c.data();
    double result = 0;
    switch (o.which) {
        case 0: result = cblas_ddot(o.n, b, o.x_step, c, o.y_step); break;
        case 1: cblas_daxpy(o.n, in.alpha, b, o.x_step, c, o.y_step); break;
        case 2: cblas_dscal(o.n, in.alpha, b, o.x_step); break;
        case 3: result = cblas_dnrm2(o.n, b, o.x_step); cblas_dscal(o.n, 2, b, 1); break;
        case 4: cblas_dcopy(o.n, b, o.x_step, c, o.y_step); break;
        case 5: cblas_dswap(o.n, b, o.x_step, c, o.y_step); break;
        case 6: result = cblas_dasum(o.n, b, o.x_step); break;
        case 7: cblas_dgemv(o.layout, o.first, o.m, o.n, in.alpha, a, leading, b, o.x_step, in.beta, c, o.y_step); break;
        case 8: cblas_dger(o.layout, o.m, o.n, in.alpha, b, o.x_step, c, o.y_step, a, leading); break;
        case 10:
            cblas_dgemv(o.layout, o.first, o.m, o.n, 1, a, leading, b, o.x_step, 0, c, o.y_step);
            cblas_dgemv(o.layout, o.first, o.m, o.n, -1, a, leading, c, o.y_step, 1, b, o.x_step);
            break;
        default: cblas_dtrsv(o.layout, o.part, o.first, o.diagonal, o.n, a, leading, b, o.x_step);
    }
    return result * result + in.weight();
}

inline double length(const double* x) { return cblas_dnrm2(2, x, 1); }

inline double squared_length(const double* x) { return length(x) * length(x); }

#ifdef DERIVATIVES
#include DERIVATIVES

static void check_call(const Call& call, const std::vector<double>& x = inputs()) { check_modes(name_of(call), MODES(pick), x, call); }

static std::vector<double> slopes_of_length(const std::vector<double>& x) {
    std::vector<double> d_x(2);
    length_grad(x.data(), d_x.data());
    return d_x;
}

int main() {
    for (int which = 0; which < 11; ++which)
        for (int options = 0; options < (which < 7 ? 1 : which == 9 ? 16 : 4); ++options)
            for (const int n : {0, 1, 4})
                for (const auto& [x_step, y_step] : {std::pair(1, 1), {2, 3}, {-2, 1}, {3, -1}, {-1, -2}})
                    check_call(call_of(which, options, 3, n, 0, x_step, y_step));
    check_call(call_of(0, 0, 0, 4, 0, 1, 0));
    check_call(call_of(1, 0, 0, 4, 0, 0, 1));
    // BLAS skips work for these, and the derivative must not.
    for (const double special : {0.0, 1.0}) {
        std::vector<double> x = inputs();
        x[0] = x[1] = special;
        for (const int which : {1, 2, 7, 8}) check_call(call_of(which, 0, 3, 4, 0), x);
    }
    test::expect_all("a norm whose squares overflow", slopes_of_length({3e200, 4e200}), {0.6, 0.8});
    test::expect_all("a norm at its kink", slopes_of_length({0, 0}), {0, 0});
    check_modes("its square, which has none", MODES(squared_length), {0, 0});
    return test::verdict();
}
#endif
