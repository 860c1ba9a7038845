// An `AngleAxis` from a rotation. At the angle zero Eigen makes up an axis, and drops the derivatives.
#pragma once

#include <Eigen/Geometry>

#include "../../tape.hpp"
#include "entries.hpp"

namespace adjoin::active::in_eigen {

template <class Scalar, class Quaternion>
Eigen::AngleAxis<Scalar> angle_and_axis(const Quaternion& rotation) {
    const Eigen::Matrix<Scalar, 3, 1> vector = rotation.vec();
    const Scalar sine = active::hypot(vector.x(), vector.y(), vector.z());
    if (sine == 0) {
        // The angle times the axis has a derivative, but neither factor has one that could carry it.
        if (!(can_skip(vector.x()) && can_skip(vector.y()) && can_skip(vector.z())))
            no_derivative("an AngleAxis from a rotation by exactly zero");
        return Eigen::AngleAxis<Scalar>::Identity();
    }
    // A quaternion and its negative are the same rotation.
    const Scalar sign = rotation.w() < 0 ? -1 : 1;
    return {2 * active::atan2(sine, sign * rotation.w()), vector / Scalar(sign * sine)};
}

}  // namespace adjoin::active::in_eigen

/// For global scope. A member can be replaced only for one scalar at a time.
#define ADJOIN_GUARD_ANGLE_AXIS(Number)                                                                      \
    template <>                                                                                              \
    template <class Derived>                                                                                 \
    Eigen::AngleAxis<Number>& Eigen::AngleAxis<Number>::operator=(const Eigen::QuaternionBase<Derived>& q) { \
        *this = adjoin::active::in_eigen::angle_and_axis<Number>(q);                                         \
        return *this;                                                                                        \
    }

// NOLINTBEGIN(misc-unconventional-assign-operator): they return what another assignment does.
ADJOIN_GUARD_ANGLE_AXIS(adjoin::Real)
ADJOIN_GUARD_ANGLE_AXIS(adjoin::RealReused)
ADJOIN_GUARD_ANGLE_AXIS(adjoin::RealPrimal)
ADJOIN_GUARD_ANGLE_AXIS(adjoin::RealPrimalReused)
ADJOIN_GUARD_ANGLE_AXIS(adjoin::Forward)
// NOLINTEND(misc-unconventional-assign-operator)
