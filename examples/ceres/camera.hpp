// Where a camera sees a point. It is a template only so that Ceres can differentiate it too, for comparison.
#pragma once

#include <cmath>

struct Pixel {
    double u, v;
};

/// Rodrigues' formula. `turn` is an axis whose length is the angle.
template <class Real>
void rotate(const Real* turn, const Real* point, Real* result) {
    using std::cos, std::sin, std::sqrt;
    const Real across[3] = {turn[1] * point[2] - turn[2] * point[1], turn[2] * point[0] - turn[0] * point[2],
                            turn[0] * point[1] - turn[1] * point[0]};
    const Real squared = turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2];
    if (squared < 1e-20) {
        for (int i = 0; i < 3; ++i) result[i] = point[i] + across[i];
        return;
    }
    const Real angle = sqrt(squared);
    const Real cosine = cos(angle);
    const Real sideways = sin(angle) / angle;
    const Real along = (turn[0] * point[0] + turn[1] * point[1] + turn[2] * point[2]) * (1.0 - cosine) / squared;
    for (int i = 0; i < 3; ++i) result[i] = cosine * point[i] + sideways * across[i] + along * turn[i];
}

/// `lens` is a focal length and two terms of radial distortion. `pose` is a turn and then a shift.
template <class Real>
void reproject(const Real* lens, const Real* pose, const Real* point, const Pixel& seen, Real* error) {
    Real turned[3];
    rotate(pose, point, turned);
    const Real depth = turned[2] + pose[5];
    const Real u = (turned[0] + pose[3]) / depth;
    const Real v = (turned[1] + pose[4]) / depth;
    const Real radius_squared = u * u + v * v;
    const Real zoom = lens[0] * (1.0 + radius_squared * (lens[1] + radius_squared * lens[2]));
    error[0] = zoom * u - seen.u;
    error[1] = zoom * v - seen.v;
}
