// Each step writes into a fresh buffer, which is the snapshot; the stencil's adjoint is split so that it vectorises.
#include "../workloads/burgers.hpp"
#include <algorithm>

inline void advect_adjoint(int side, const double* field, const double* u, const double* v, const double* __restrict d_next,
                           double* d_field, double* d_u, double* d_v) {
    const double courant = 0.2, diffusion = 0.05;
    for (int row = 1; row < side - 1; ++row) {
        const int first = row * side + 1, last = (row + 1) * side - 1;
        for (int at = first; at < last; ++at) d_field[at] += d_next[at] * (1 - courant * (u[at] + v[at]) - 4 * diffusion);
        for (int at = first; at < last; ++at) d_field[at - 1] += d_next[at] * (courant * u[at] + diffusion);
        for (int at = first; at < last; ++at) d_field[at + 1] += d_next[at] * diffusion;
        for (int at = first; at < last; ++at) {
            d_field[at - side] += d_next[at] * (courant * v[at] + diffusion);
            d_field[at + side] += d_next[at] * diffusion;
        }
        for (int at = first; at < last; ++at) {
            d_u[at] -= d_next[at] * courant * (field[at] - field[at - 1]);
            d_v[at] -= d_next[at] * courant * (field[at] - field[at - side]);
        }
    }
}

inline double f_grad(const double* x, const Data& data, double* d_x) {
    const int side = data.side, cells = side * side;
    static std::vector<double> states;
    states.resize(2L * cells * (data.steps + 1));
    const auto each_edge_cell = [&](auto visit) {
        for (int base : {0, cells}) {
            for (int i = 0; i < side; ++i) visit(base + i), visit(base + cells - side + i);
            for (int row = 1; row < side - 1; ++row) visit(base + row * side), visit(base + (row + 1) * side - 1);
        }
    };
    double* now = states.data();
    std::copy(x, x + 2 * cells, now);
    for (int step = 0; step < data.steps; ++step, now += 2 * cells) {
        each_edge_cell([&](int at) { now[2 * cells + at] = x[at]; });
        advect(side, now, now, now + cells, now + 2 * cells);
        advect(side, now + cells, now, now + cells, now + 3 * cells);
    }
    double norm = 0;
    for (int at = 0; at < cells; ++at) norm += now[at] * now[at] + now[cells + at] * now[cells + at];
    norm = std::sqrt(norm);
    std::vector<double> d_next(2 * cells), d_now(2 * cells);
    for (int at = 0; at < 2 * cells; ++at) d_next[at] = now[at] / norm;
    for (int step = data.steps; step--;) {
        now -= 2 * cells;
        each_edge_cell([&](int at) { d_x[at] += d_next[at]; });
        std::fill(d_now.begin(), d_now.end(), 0.0);
        advect_adjoint(side, now, now, now + cells, &d_next[0], &d_now[0], &d_now[0], &d_now[cells]);
        advect_adjoint(side, now + cells, now, now + cells, &d_next[cells], &d_now[cells], &d_now[0], &d_now[cells]);
        std::swap(d_now, d_next);
    }
    for (int at = 0; at < 2 * cells; ++at) d_x[at] += d_next[at];
    return norm;
}
