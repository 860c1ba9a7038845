// Several points at a time, each block reversed at once; shared adjoints are summed per lane.
#include "../workloads/mixture.hpp"
#include "lanes.hpp"

inline double f_grad(const double* x, const Data& data, double* d_x) {
    const int dims = data.dims, count = data.components, stride = data.stride();
    std::vector<double> diagonals(count * dims), bias(count), log_weights(count);
    for (int c = 0; c < count; ++c) {
        bias[c] = log_weights[c] = x[c * stride];
        for (int i = 0; i < dims; ++i) {
            diagonals[c * dims + i] = std::exp(x[c * stride + 1 + dims + i]);
            bias[c] += x[c * stride + 1 + dims + i];
        }
    }
    std::vector<Lanes> sample(dims), white(count * dims), scores(count), d_white(dims), d_own(count * stride);
    Lanes total{};
    for (int p = 0; p < data.points; p += width) {
        for (int i = 0; i < dims; ++i) sample[i] = gather(p, data.points, [&](int q) { return data.samples[q * dims + i]; });
        for (int c = 0; c < count; ++c) {
            const double *mean = x + c * stride + 1, *below = mean + 2 * dims;
            Lanes* __restrict out = &white[c * dims];
            for (int i = 0; i < dims; ++i) out[i] = diagonals[c * dims + i] * (sample[i] - mean[i]);
            for (int column = 0; column < dims; ++column) {
                const Lanes offset = sample[column] - mean[column];
                for (int row = column + 1; row < dims; ++row) out[row] += *below++ * offset;
            }
            Lanes distance{};
            for (int i = 0; i < dims; ++i) distance += out[i] * out[i];
            scores[c] = bias[c] - 0.5 * distance;
        }
        Lanes top = scores[0], sum{};
        for (const Lanes& score : scores) top = score > top ? score : top;
        for (Lanes& score : scores) sum += score = lanes_exp(score - top);
        total += present(p, data.points) * (top + lanes_log(sum));

        const Lanes d_sum = present(p, data.points) / sum;
        for (int c = 0; c < count; ++c) {
            const double *mean = x + c * stride + 1, *below = mean + 2 * dims;
            Lanes *__restrict d = &d_own[c * stride], *__restrict d_below = d + 1 + 2 * dims;
            const Lanes d_score = d_sum * scores[c];
            d[0] += d_score;
            for (int i = 0; i < dims; ++i) d_white[i] = -d_score * white[c * dims + i];
            for (int column = 0; column < dims; ++column) {
                const Lanes offset = sample[column] - mean[column];
                Lanes d_offset = d_white[column] * diagonals[c * dims + column];
                for (int row = column + 1; row < dims; ++row) {
                    *d_below++ += d_white[row] * offset;
                    d_offset += d_white[row] * *below++;
                }
                d[1 + dims + column] += d_white[column] * offset;
                d[1 + column] -= d_offset;
            }
        }
    }
    const double normaliser = log_sum_exp(log_weights);
    for (int c = 0; c < count; ++c) {
        const double d_bias = total_of(d_own[c * stride]);
        d_x[c * stride] += d_bias - data.points * std::exp(log_weights[c] - normaliser);
        for (int i = 1; i < stride; ++i) {
            const double sum = total_of(d_own[c * stride + i]);
            d_x[c * stride + i] += i > dims && i <= 2 * dims ? sum * diagonals[c * dims + i - 1 - dims] + d_bias : sum;
        }
    }
    return total_of(total) - data.points * normaliser;
}
