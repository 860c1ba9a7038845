// Three passes in lanes, the exponentials recomputed in the last. The maximum's own adjoint cancels.
#include "../workloads/logsumexp.hpp"
#include "lanes.hpp"

inline double f_grad(const double* x, const Data& data, double* d_x) {
    const int whole = data.count / width * width;
    Lanes tops = splat(x[0]), sums{};
    for (int i = 0; i < whole; i += width) tops = load(x + i) > tops ? load(x + i) : tops;
    double top = x[0];
    for (int i = 0; i < width; ++i) top = std::max(top, tops[i]);
    for (int i = whole; i < data.count; ++i) top = std::max(top, x[i]);
    for (int i = 0; i < whole; i += width) sums += lanes_exp(load(x + i) - top);
    double sum = total_of(sums);
    for (int i = whole; i < data.count; ++i) sum += std::exp(x[i] - top);
    const double d_sum = 1 / sum;
    for (int i = 0; i < whole; i += width) store(d_x + i, load(d_x + i) + d_sum * lanes_exp(load(x + i) - top));
    for (int i = whole; i < data.count; ++i) d_x[i] += d_sum * std::exp(x[i] - top);
    return top + std::log(sum);
}
