// Several sightings at a time, gathered and then scattered lane by lane. The small-angle branch is left out.
#include "../workloads/reprojection.hpp"
#include "lanes.hpp"

inline double f_grad(const double* x, const Data& data, double* d_x) {
    const int count = int(data.sightings.size()), points = 9 * data.cameras;
    const Sighting* seen = data.sightings.data();
    Lanes cost{};
    for (int first = 0; first < count; first += width) {
        Lanes camera[9], point[3];
        for (int k = 0; k < 9; ++k) camera[k] = gather(first, count, [&](int q) { return x[9 * seen[q].camera + k]; });
        for (int k = 0; k < 3; ++k) point[k] = gather(first, count, [&](int q) { return x[points + 3 * seen[q].point + k]; });
        const Vec3<Lanes> turn{camera[0], camera[1], camera[2]}, p{point[0], point[1], point[2]};
        Lanes angle = turn.dot(turn);
        for (int i = 0; i < width; ++i) angle[i] = std::sqrt(angle[i]);
        const Lanes c = lanes_cos(angle), s = lanes_sin(angle), per_angle = 1 / angle;
        const Vec3<Lanes> axis = turn * per_angle, across = axis.cross(p);
        const Lanes along = axis.dot(p);
        const Vec3<Lanes> local = p * c + across * s + axis * (along * (1 - c)) + Vec3<Lanes>{camera[3], camera[4], camera[5] + 4};
        const Lanes per_z = 1 / local.z, u = local.x * per_z, v = local.y * per_z, r2 = u * u + v * v;
        const Lanes focal = 2 + camera[6], bend = 1 + r2 * (camera[7] + r2 * camera[8]), gain = focal * bend;
        const Lanes du = gain * u - gather(first, count, [&](int q) { return seen[q].u; });
        const Lanes dv = gain * v - gather(first, count, [&](int q) { return seen[q].v; });
        const Lanes inside = 1 + du * du + dv * dv;
        cost += present(first, count) * lanes_log(inside);

        const Lanes twice = 2 / inside, d_du = twice * du, d_dv = twice * dv, d_gain = d_du * u + d_dv * v, d_bend = d_gain * focal;
        const Lanes d_r2 = d_bend * (camera[7] + 2 * r2 * camera[8]);
        const Lanes d_u = d_du * gain + 2 * d_r2 * u, d_v = d_dv * gain + 2 * d_r2 * v;
        const Vec3<Lanes> d_local{d_u * per_z, d_v * per_z, -(d_u * u + d_v * v) * per_z};
        const Lanes on_axis = d_local.dot(axis), d_along = on_axis * (1 - c);
        const Vec3<Lanes> d_p = d_local * c + d_local.cross(axis) * s + axis * d_along;
        const Vec3<Lanes> d_axis = p.cross(d_local) * s + d_local * (along * (1 - c)) + p * d_along;
        const Lanes d_angle = d_local.dot(across) * c - (d_local.dot(p) - on_axis * along) * s - d_axis.dot(axis) * per_angle;
        const Vec3<Lanes> d_turn = d_axis * per_angle + axis * d_angle;
        const Lanes d[12] = {d_turn.x, d_turn.y, d_turn.z, d_local.x, d_local.y, d_local.z,
                             d_gain * bend, d_bend * r2, d_bend * r2 * r2, d_p.x, d_p.y, d_p.z};
        for (int lane = 0; lane < std::min(width, count - first); ++lane) {
            for (int k = 0; k < 9; ++k) d_x[9 * seen[first + lane].camera + k] += d[k][lane];
            for (int k = 0; k < 3; ++k) d_x[points + 3 * seen[first + lane].point + k] += d[9 + k][lane];
        }
    }
    return total_of(cost);
}
