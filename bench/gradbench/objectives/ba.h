// The errors of one observation in bundle adjustment.
#pragma once

#include "geometry.h"

namespace ba {

/// A camera is a rotation (3 numbers), a centre (3), a focal length, a principal point (2) and a radial distortion (2).
inline void reproject(const double* camera, const double* point, double weight, const double* feature, double* error) {
    using namespace geometry;
    const Point seen = Rotation(point_at(camera))(point_at(point) - point_at(camera + 3));
    const double u = seen.x / seen.z;
    const double v = seen.y / seen.z;
    const double radius_squared = u * u + v * v;
    const double zoom = camera[6] * (1 + radius_squared * (camera[9] + radius_squared * camera[10]));
    error[0] = weight * (zoom * u + camera[7] - feature[0]);
    error[1] = weight * (zoom * v + camera[8] - feature[1]);
}

inline double weight_error(double weight) { return 1 - weight * weight; }

}  // namespace ba
