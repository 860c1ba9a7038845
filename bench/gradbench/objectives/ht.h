// Hand tracking: the gaps between measured points and a skin that follows a skeleton.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "geometry.h"

namespace ht {

using geometry::Point;

/// An affine map, as the images of the three axes and of the origin.
struct Frame {
    Point x, y, z, origin;

    Point turn(Point p) const { return p.x * x + p.y * y + p.z * z; }
    Point operator()(Point p) const { return turn(p) + origin; }
    Frame operator*(const Frame& b) const { return {turn(b.x), turn(b.y), turn(b.z), (*this)(b.origin)}; }
};

struct Bone {
    int parent;        ///< An earlier bone, or -1.
    Frame at_rest;     ///< Relative to the parent.
    Frame from_world;  ///< From the resting hand's coordinates to the bone's.
};

struct Hand {
    std::vector<Bone> bones;
    std::vector<Point> skin;
    std::vector<double> weights;  ///< For each vertex of the skin, how far it follows each bone.
    std::vector<int> triangles;
    bool is_mirrored;
};

struct Scan {
    std::vector<Point> points;
    std::vector<int> matches;  ///< For each point, a triangle; or a vertex, if there are no barycentric coordinates.
};

/// A pose is a rotation, a shift, and four angles for each finger.
inline constexpr int pose_size = 26;
/// The wrist is the first bone, and four for each finger follow.
inline constexpr int least_bones = 21;

/// Turns about x by `bend`, and then about z by `spread`.
inline Frame joint(double bend, double spread) {
    const Point x = {std::cos(spread), std::sin(spread), 0};
    const Point y = {-x.y, x.x, 0};
    const Point z = {0, 0, 1};
    const double cosine = std::cos(bend);
    const double sine = std::sin(bend);
    return {x, cosine * y + sine * z, cosine * z - sine * y, {0, 0, 0}};
}

/// For each bone, the map from the resting hand to the posed one.
inline std::vector<Frame> move_bones(const std::vector<double>& pose, const std::vector<Bone>& bones) {
    std::vector<Frame> frames(bones.size());
    for (std::size_t b = 0; b < bones.size(); ++b) frames[b] = bones[b].at_rest;
    for (int finger = 0; finger < 5; ++finger) {
        // A finger's first bone lies in the palm, and only the next can spread.
        const double* angles = &pose[6 + 4 * finger];
        Frame* moving = &frames[2 + 4 * finger];
        moving[0] = moving[0] * joint(angles[0], angles[1]);
        moving[1] = moving[1] * joint(angles[2], 0);
        moving[2] = moving[2] * joint(angles[3], 0);
    }
    for (std::size_t b = 0; b < bones.size(); ++b)
        if (bones[b].parent >= 0) frames[b] = frames[bones[b].parent] * frames[b];
    for (std::size_t b = 0; b < bones.size(); ++b) frames[b] = frames[b] * bones[b].from_world;
    return frames;
}

inline std::vector<Point> move_skin(const std::vector<double>& pose, const Hand& hand) {
    const std::vector<Frame> frames = move_bones(pose, hand.bones);
    const geometry::Rotation rotate(geometry::point_at(pose.data()));
    std::vector<Point> skin(hand.skin.size());
    for (std::size_t v = 0; v < skin.size(); ++v) {
        Point blend = {0, 0, 0};
        for (std::size_t b = 0; b < frames.size(); ++b) {
            const double weight = hand.weights[v * frames.size() + b];
            if (weight != 0) blend = blend + weight * frames[b](hand.skin[v]);
        }
        if (hand.is_mirrored) blend.x = -blend.x;
        skin[v] = rotate(blend) + geometry::point_at(&pose[3]);
    }
    return skin;
}

/// `barycentric` has two coordinates for each point, or is empty. `gaps` gets three numbers for each.
inline void residuals(const std::vector<double>& pose, const std::vector<double>& barycentric, const Hand& hand,
                      const Scan& scan, std::vector<double>& gaps) {
    const std::vector<Point> skin = move_skin(pose, hand);
    for (std::size_t i = 0; i < scan.points.size(); ++i) {
        Point gap = scan.points[i];
        if (barycentric.empty()) {
            gap = gap - skin[scan.matches[i]];
        } else {
            const int* corners = &hand.triangles[3 * scan.matches[i]];
            const double u = barycentric[2 * i];
            const double v = barycentric[2 * i + 1];
            gap = gap - (u * skin[corners[0]] + v * skin[corners[1]] + (1 - u - v) * skin[corners[2]]);
        }
        gaps[3 * i] = gap.x;
        gaps[3 * i + 1] = gap.y;
        gaps[3 * i + 2] = gap.z;
    }
}

}  // namespace ht
