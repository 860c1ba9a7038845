// Rotations and transforms, which become scalars.
// adjoin: -f pick --wrt x --fallback=none
// adjoin: -f logarithm --wrt a --fallback=none
#pragma once
#include <Eigen/Geometry>
#include <cmath>
#include <vector>

using namespace Eigen;

/// A matrix without symmetry, each of whose entries depends on an input.
inline MatrixXd sample(const double* x, int rows, int columns, int shift = 0) {
    MatrixXd m(rows, columns);
    for (int j = 0; j < columns; ++j)
        for (int i = 0; i < rows; ++i) m(i, j) = std::sin(x[(i + 2 * j + shift) % 6] + 1.3 * i + 0.7 * j * (i + shift + 1));
    return m;
}

/// A number that tells every entry from every other.
template <class X>
double weigh(const DenseBase<X>& given) {
    const typename X::PlainObject m = given;
    double sum = 0;
    for (int j = 0; j < m.cols(); ++j)
        for (int i = 0; i < m.rows(); ++i) sum += m(i, j) * (0.3 + 0.11 * i - 0.07 * j + 0.05 * m(i, j));
    return sum;
}

inline double quaternions(const double* x) {
    const Quaterniond p = Quaterniond(x[0], x[1], x[2], x[3]).normalized();
    const Quaterniond q(AngleAxisd(x[4], Vector3d(x[5], 1, x[0]).normalized()));
    const Map<const Quaterniond> given(x + 1);
    const Vector3d v(x[1], x[2], 0.5);
    return weigh((p * q.conjugate()).coeffs()) + weigh(p * v) + weigh(p.slerp(x[3], q).toRotationMatrix()) +
           p.angularDistance(q) + weigh((given.inverse() * p).vec()) + weigh(Quaterniond(q.toRotationMatrix()).coeffs());
}

inline double angles(const double* x) {
    const Matrix3d turn = (AngleAxisd(x[0], Vector3d::UnitZ()) * AngleAxisd(x[1], Vector3d::UnitY())).toRotationMatrix();
    const AngleAxisd whole(turn);
    return weigh(whole.angle() * whole.axis()) + weigh(turn.eulerAngles(0, 1, 2)) +
           weigh(Rotation2Dd(x[2]) * Vector2d(x[3], 1));
}

inline double transforms(const double* x) {
    Isometry3d rigid = Translation3d(x[0], x[1], x[2]) * AngleAxisd(x[3], Vector3d::UnitX());
    rigid.rotate(Quaterniond(1, x[4], 0, x[5]).normalized()).pretranslate(Vector3d(x[4], 0, 1));
    const Affine3d sheared = rigid * Scaling(Vector3d(1 + x[0], 2, 3));
    const Projective3d camera(Matrix4d(sample(x, 4, 4)) + 3 * Matrix4d::Identity());
    const Vector3d point(x[5], x[2], 1);
    return weigh(rigid.inverse() * point) + weigh(sheared.inverse().matrix()) +
           weigh((camera * point.homogeneous()).hnormalized());
}

inline double chain(const double* x) {
    std::vector<Isometry3d> links(3, Isometry3d::Identity());
    for (int k = 1; k < 3; ++k) links[k] = links[k - 1] * Translation3d(x[k], 0, 1) * AngleAxisd(x[k + 2], Vector3d::UnitY());
    return weigh(links[2].translation()) + weigh(links[1].linear());
}

// The singular values of the first map are repeated. The second reflects.
inline double nearest_rotation(const double* x) {
    Affine2d turn(Rotation2Dd{x[0]}), mirror(Matrix2d{{x[2], x[0]}, {x[4], x[1]}});
    turn.linear() += x[6] * sample(x, 2, 2);
    return weigh(turn.rotation()) + weigh(mirror.rotation());
}

inline double logarithm(double a, bool is_squared) {
    const AngleAxisd turn(Quaterniond(1, a, 0, 0));
    const double twist = turn.angle() * turn.axis().x();
    return is_squared ? twist * twist : twist;
}

inline double pick(const double* x, int which) {
    switch (which) {
        case 0: return quaternions(x);
        case 1: return angles(x);
        case 2: return transforms(x);
        case 3: return nearest_rotation(x);
        default: return chain(x);
    }
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "differences.hpp"

int main() {
    test::expect_differences(pick, pick_grad, 5, {0.3, -0.8, 1.1, 0.6, -0.4, 0.9, 0.0});
    test::expect("no silent zero at the identity", !std::isfinite(test::at(logarithm_grad, 0, false)[1]));
    test::expect_all("its square", test::at(logarithm_grad, 0, true), {0, 0});
    test::expect_all("beside it", test::at(logarithm_grad, -1e-9, false), {-2e-9, 2});
    return test::verdict();
}
#endif
