// Points in space, and their rotation.
#pragma once

#include <cmath>

namespace geometry {

struct Point {
    double x, y, z;
};

inline Point point_at(const double* numbers) { return {numbers[0], numbers[1], numbers[2]}; }
inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Point operator*(double factor, Point a) { return {factor * a.x, factor * a.y, factor * a.z}; }
inline double dot(Point a, Point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Point cross(Point a, Point b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }

/// Rodrigues' formula, for an axis whose length is the angle.
class Rotation {
public:
    explicit Rotation(Point axis) : axis_(axis) {
        const double squared = dot(axis, axis);
        if (squared < 1e-20) return;
        const double angle = std::sqrt(squared);
        cosine_ = std::cos(angle);
        sideways_ = std::sin(angle) / angle;
        along_ = (1 - cosine_) / squared;
    }

    Point operator()(Point p) const {
        return cosine_ * p + sideways_ * cross(axis_, p) + along_ * dot(axis_, p) * axis_;
    }

private:
    Point axis_;
    // These start as their limits for small angles.
    double cosine_ = 1, sideways_ = 1, along_ = 0.5;
};

}  // namespace geometry
