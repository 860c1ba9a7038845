// Derivatives flow through a work array that --wrt does not name.
// adjoin: -f through_work --wrt x --emit grad,vjp
#pragma once

inline double through_work(const double* x, double* work, int n) {
    for (int i = 0; i < n; ++i) work[i] = x[i] * x[i];
    double sum = 0;
    for (int i = 0; i < n; ++i) sum += work[i] * work[n];
    return sum;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    const std::vector<double> x{1, 2, 3};
    std::vector<double> work{9, 9, 9, 5}, d_x(3);
    for (const double calls : {1, 2}) {
        test::expect_near("value", through_work_grad(x.data(), work.data(), 3, d_x.data()), 70);
        test::expect_all("work", work, {1, 4, 9, 5});
        test::expect_all("d_x", d_x, {10 * calls, 20 * calls, 30 * calls});
    }

    std::vector<double> d_work{1, 0, 0, 0};
    d_x = {0, 0, 0};
    through_work_vjp(x.data(), work.data(), 3, d_x.data(), d_work.data(), 2);
    test::expect_all("vjp", d_x, {22, 40, 60});
    test::expect_all("consumed", {d_work[0], d_work[1], d_work[2]}, {0, 0, 0});

    // The work array is the input itself.
    work = {1, 2, 3, 5};
    d_x = {0, 0, 0};
    test::expect_near("in place", through_work_grad(work.data(), work.data(), 3, d_x.data()), 70);
    test::expect_all("in place: d_x", d_x, {10, 20, 30});
    return test::verdict();
}
#endif
