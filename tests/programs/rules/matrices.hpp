// A rule for a function of Eigen's matrices.
// adjoin: -f f --wrt x --emit grad,jvp
// rounds: --fallback=none --fallback=always
#pragma once
#include <Eigen/Core>

#include "adjoin/rules.hpp"

Eigen::VectorXd apply(const Eigen::MatrixXd& a, const Eigen::Vector2d& v);
inline void apply_vjp(const Eigen::MatrixXd& a, const Eigen::Vector2d& v, Eigen::MatrixXd& d_a, Eigen::Vector2d& d_v,
                      const Eigen::VectorXd& seed) {
    for (int i = 0; i < a.rows(); ++i)
        for (int j = 0; j < 2; ++j) {
            d_a(i, j) += seed[i] * v[j];
            d_v[j] += seed[i] * a(i, j);
        }
}
ADJOIN_VJP(apply, apply_vjp);

inline double f(double x) {
    Eigen::MatrixXd a(3, 2);
    a << 1, x, 2, 0, x * x, 3;
    const Eigen::VectorXd y = apply(a, Eigen::Vector2d(x, 5));
    return y[0] + 10 * y[1] + 100 * y[2] * adjoin::no_derivative(y)[1];
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

Eigen::VectorXd apply(const Eigen::MatrixXd& a, const Eigen::Vector2d& v) { return a.lazyProduct(v); }

int main() {
    // 26 x + 400 (x^3 + 15)
    test::expect_all("reverse", test::at(f_grad, 2), {52 + 400 * 23, 26 + 4800});
    double one = 1, slope = 0;
    f_jvp(2, one, slope);
    test::expect_near("forward", slope, 26 + 4800);
    return test::verdict();
}
#endif
