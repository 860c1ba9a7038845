// Eigen within retyped code: its typedefs, and maps of the caller's memory and of the function's own.
// adjoin: -f pick --wrt x --fallback=always
// adjoin: -f spread --wrt x --emit vjp --fallback=always
#pragma once

#include <Eigen/Dense>
#include <cmath>
#include <complex>
#include <map>
#include <vector>

namespace shapes {

using Eigen::Vector3d;
typedef Eigen::Matrix<double, 2, 3, Eigen::RowMajor> Wide;

const Vector3d gravity(0, 0.5, -9.8);

struct Body {
    Eigen::Quaterniond turn;
    ::Eigen::Vector3d place = Vector3d::Zero();
};

inline double typedefs(const double* x) {
    using namespace Eigen;
    std::map<int, Body> bodies;
    bodies[7] = {Quaterniond(AngleAxisd(x[0], Vector3d::UnitY())), {x[1], x[2] * x[3], 1}};
    const Isometry3d pose = Translation3d(bodies[7].place) * bodies[7].turn;
    const Vector2cd waves(std::polar(x[4], x[5]), dcomplex(x[0], 2));
    const Eigen::Array2d::Scalar height = (pose * gravity).z();
    return height + waves.prod().imag() + Vector2f(x[1], 2).cast<double>().y() + pose.matrix().transpose().determinant();
}

inline double maps(const double* x) {
    const double last = x[5];
    const Eigen::Map<const Wide> wide(x);
    const Eigen::Map<const Eigen::VectorXd, 0, Eigen::InnerStride<>> odd(&x[1], 3, Eigen::InnerStride<>(2));
    std::vector<double> own(2, last);
    Eigen::Map<Eigen::Vector2d>(own.data()) += wide * odd;
    return own[0] * own[1] + Vector3d(x + 2).dot(Vector3d::Map(x)) +
           Eigen::Map<const Eigen::Quaterniond>(x + 1).normalized().w();
}

inline double functors(const double* x) {
    const auto made = Eigen::ArrayXXd::NullaryExpr(2, 3, [&](Eigen::Index i, Eigen::Index j) { return x[i] * x[2 + j]; });
    const Eigen::ArrayXXd bent = made.unaryExpr([](double t) { return t > 0 ? t * t : std::sin(t); });
    return (bent > 0).select(2 * bent, x[5] / 3).sum() + (x[0] * x[1] * Eigen::Array2i(1, 2).cast<double>()).prod();
}

// At the test's point, the matrix is a multiple of the identity and the right-hand side is zero.
inline double shortcuts(const double* x) {
    Eigen::Matrix2d a;
    a << 3 + x[0] - 0.5, x[1] + 0.25, x[1] + 0.25, 3;
    const Eigen::Vector2d b(x[2] - 0.75, (x[3] - 1.5) * x[4]);
    return a.householderQr().solve(b + Eigen::Vector2d::UnitX()).sum() + a.ldlt().solve(b).y() +
           a.selfadjointView<Eigen::Lower>().eigenvalues().array().log().sum();
}

}  // namespace shapes

inline double pick(const double* x, int which) {
    using namespace shapes;
    return which == 0 ? typedefs(x) : which == 1 ? maps(x) : which == 2 ? functors(x) : shortcuts(x);
}

inline void spread(const double* x, double* out) {
    Eigen::Map<Eigen::Matrix2d>{out} += Eigen::Vector2d(x) * Eigen::RowVector2d(1, x[0]);
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "differences.hpp"

int main() {
    test::expect_differences(pick, pick_grad, 4, {0.5, -0.25, 0.75, 1.5, -0.6, 0.9});

    const std::vector<double> x = {2, 3};
    std::vector<double> out = {1, 1, 1, 1}, d_x = {0, 0}, d_out = {1, 10, 100, 1000};
    spread_vjp(x.data(), out.data(), d_x.data(), d_out.data());
    test::expect_all("written through a map", out, {3, 4, 5, 7});
    test::expect_all("its input", d_x, {1 + 100 * 4 + 1000 * 3, 10 + 1000 * 2});
    test::expect_all("its output", d_out, {1, 10, 100, 1000});
    return test::verdict();
}
#endif
