// Several points at a time; only the winning centre of each is reversed.
#include "../workloads/kmeans.hpp"
#include "lanes.hpp"

inline double f_grad(const double* x, const Data& data, double* d_x) {
    const int dims = data.dims;
    std::vector<Lanes> sample(dims);
    Lanes cost{};
    for (int p = 0; p < data.points; p += width) {
        for (int i = 0; i < dims; ++i) sample[i] = gather(p, data.points, [&](int q) { return data.samples[q * dims + i]; });
        Lanes nearest = splat(1e300), winner{};
        for (int c = 0; c < data.centres; ++c) {
            Lanes squared{};
            for (int i = 0; i < dims; ++i) squared += (x[c * dims + i] - sample[i]) * (x[c * dims + i] - sample[i]);
            winner = squared < nearest ? splat(c) : winner;
            nearest = squared < nearest ? squared : nearest;
        }
        cost += present(p, data.points) * nearest;
        for (int lane = 0; lane < std::min(width, data.points - p); ++lane)
            for (int i = 0, at = int(winner[lane]) * dims; i < dims; ++i) d_x[at + i] += 2 * (x[at + i] - sample[i][lane]);
    }
    return total_of(cost);
}
