// Matrices of small fixed sizes become scalars, so loops over them get lanes.
// adjoin: -f springs --wrt points --fallback=none --lanes 4
// ir shows: at_once in_lanes
// adjoin: -f projected --wrt pose --fallback=none
// ir shows: at_once in_lanes
// builds: default native
#pragma once
#include <Eigen/Geometry>
#include <vector>

using Points = std::vector<Eigen::Vector3d>;
using Pixels = std::vector<Eigen::Vector2d, Eigen::aligned_allocator<Eigen::Vector2d>>;

inline double springs(const Points& points, const std::vector<Eigen::Vector2i>& links) {
    double energy = 0;
    for (std::size_t k = 0; k < links.size(); ++k) {
        const double stretch = (points[links[k].x()] - points[links[k].y()]).norm() - 1;
        energy += stretch * stretch;
    }
    return energy;
}

inline double projected(const double* pose, const Points& points, const Pixels& pixels) {
    const Eigen::Matrix3d turn = Eigen::Quaterniond(pose).normalized().toRotationMatrix();
    const Eigen::Vector3d shift(pose + 4);
    double error = 0;
    for (std::size_t k = 0; k < points.size(); ++k)
        error += std::log1p(((turn * points[k] + shift).hnormalized() - pixels[k]).squaredNorm());
    return error;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "differences.hpp"

int main() {
    constexpr int count = 11;
    Points points, d_points(count, Eigen::Vector3d::Zero());
    Pixels pixels;
    std::vector<Eigen::Vector2i> links;
    for (int k = 0; k < count; ++k) {
        points.emplace_back(std::sin(k), std::cos(2 * k), 0.1 * k);
        pixels.emplace_back(0.1 * k, -0.2);
        links.emplace_back(k, (k + 1 + k % 3) % count);
    }
    const auto energy = [&] { return springs(points, links); };
    test::expect_near("energy", springs_grad(points, links, d_points), energy());
    for (int k = 0; k < count; ++k)
        for (int i = 0; i < 3; ++i)
            test::expect_near("point", d_points[k][i], test::slope_of(energy, points[k][i]), test::differences_tolerance);

    double pose[] = {0.1, -0.2, 0.3, 1, 0.5, 0.2, 4}, d_pose[7] = {};
    const auto error = [&] { return projected(pose, points, pixels); };
    test::expect_near("error", projected_grad(pose, points, pixels, d_pose), error());
    for (int i = 0; i < 7; ++i)
        test::expect_near("pose", d_pose[i], test::slope_of(error, pose[i]), test::differences_tolerance);
    return test::verdict();
}
#endif
