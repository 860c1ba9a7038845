// The evals that differentiate one number: hello, llsq, lse, det, ode, gmm, kmeans and lstm.
#include "det_determinant.hpp"
#include "evals.h"
#include "gmm_log_posterior.hpp"
#include "hello_square.hpp"
#include "kmeans_cost.hpp"
#include "llsq_misfit.hpp"
#include "lse_log_sum_exp.hpp"
#include "lstm_loss.hpp"
#include "ode_last_entry.hpp"

namespace gradbench {
namespace {

using Vector = std::vector<double>;

/// So that the square of a size fits an `int`.
constexpr int largest_order = 10000;

Output timed_value(Timer& timer, const std::function<double()>& compute) {
    double value = 0;
    timer.measure([&] { value = compute(); });
    return Output::number(value);
}

Output timed_gradient(Timer& timer, const Vector& x, const std::function<void(Vector&)>& add_gradient) {
    Vector gradient;
    timer.measure([&] {
        gradient.assign(x.size(), 0);
        add_gradient(gradient);
    });
    return Output::numbers(gradient);
}

template <bool derive>
Output run_hello(const Input& input, Timer& timer) {
    const double x = input.number();
    if (!derive) return timed_value(timer, [&] { return hello::square(x); });
    return timed_value(timer, [&] {
        double slope = 0;
        hello::square_grad(x, slope);
        return slope;
    });
}

template <bool derive>
Output run_llsq(const Input& input, Timer& timer) {
    const Vector x = input["x"].numbers();
    const int points = input["n"].integer(2);
    if (!derive) return timed_value(timer, [&] { return llsq::misfit(x, points); });
    return timed_gradient(timer, x, [&](Vector& gradient) { llsq::misfit_grad(x, points, gradient); });
}

template <bool derive>
Output run_lse(const Input& input, Timer& timer) {
    const Vector x = input["x"].numbers();
    if (!derive) return timed_value(timer, [&] { return lse::log_sum_exp(x); });
    return timed_gradient(timer, x, [&](Vector& gradient) { lse::log_sum_exp_grad(x, gradient); });
}

template <bool derive>
Output run_det(const Input& input, Timer& timer) {
    const int order = input["ell"].integer(1, largest_order);
    const Vector matrix = input["A"].numbers(order * order);
    if (!derive) return timed_value(timer, [&] { return det::determinant(matrix, order); });
    return timed_gradient(timer, matrix, [&](Vector& gradient) { det::determinant_grad(matrix, order, gradient); });
}

template <bool derive>
Output run_ode(const Input& input, Timer& timer) {
    const Vector rates = input["x"].numbers();
    const int steps = input["s"].integer(1);
    if (derive)
        return timed_gradient(timer, rates, [&](Vector& gradient) { ode::last_entry_grad(rates, steps, gradient); });
    Vector y;
    timer.measure([&] { y = ode::solve(rates, steps); });
    return Output::numbers(y);
}

template <bool derive>
Output run_gmm(const Input& input, Timer& timer) {
    const int d = input["d"].integer(1, largest_order);
    const int k = input["k"].integer(1);
    const int n = input["n"].integer(1);
    const gmm::Data data{d, k, n, input["x"].matrix(n, d).entries, input["m"].integer(0), input["gamma"].number()};
    input["gamma"].require(data.prior_precision > 0, "be above zero");
    const gmm::Mixture mixture{input["alpha"].numbers(k), input["mu"].matrix(k, d).entries,
                               input["q"].matrix(k, d).entries, input["l"].matrix(k, d * (d - 1) / 2).entries};
    if (!derive) return timed_value(timer, [&] { return gmm::log_posterior(mixture, data); });
    gmm::Mixture gradient;
    timer.measure([&] {
        gradient.log_weights.assign(mixture.log_weights.size(), 0);
        gradient.means.assign(mixture.means.size(), 0);
        gradient.log_diagonals.assign(mixture.log_diagonals.size(), 0);
        gradient.below.assign(mixture.below.size(), 0);
        gmm::log_posterior_grad(mixture, data, gradient);
    });
    return Output::object({{"alpha", Output::numbers(gradient.log_weights)},
                           {"mu", Output::matrix(gradient.means, k)},
                           {"q", Output::matrix(gradient.log_diagonals, k)},
                           {"l", Output::matrix(gradient.below, k)}});
}

template <bool derive>
Output run_kmeans(const Input& input, Timer& timer) {
    const Matrix points = input["points"].matrix();
    const Matrix centroids = input["centroids"].matrix(Input::any_size, points.columns);
    if (!derive)
        return timed_value(timer, [&] { return kmeans::cost(centroids.entries, points.entries, points.columns); });
    const std::size_t size = centroids.entries.size();
    Vector step;
    timer.measure([&] {
        // The Hessian is diagonal, so its product with ones is its diagonal.
        Vector ones(size, 1);
        Vector diagonal(size);
        step.assign(size, 0);
        kmeans::cost_hvp(centroids.entries, points.entries, points.columns, ones, step, diagonal);
        for (std::size_t i = 0; i < size; ++i) step[i] /= diagonal[i];
    });
    return Output::matrix(step, centroids.rows);
}

template <bool derive>
Output run_lstm(const Input& input, Timer& timer) {
    const Matrix text = input["sequence"].matrix();
    input["sequence"].require(text.rows >= 2, "have two rows or more");
    const Matrix start = input["state"].matrix(Input::any_size, text.columns);
    input["state"].require(start.rows % 2 == 0, "have two rows for each layer");
    const lstm::Data data{start.rows / 2, text.columns, text.rows, start.entries, text.entries};
    const lstm::Network network{input["main_params"].matrix(start.rows, 4 * data.width).entries,
                                input["extra_params"].matrix(3, data.width).entries};
    if (!derive) return timed_value(timer, [&] { return lstm::loss(network, data); });
    lstm::Network gradient;
    timer.measure([&] {
        gradient.layers.assign(network.layers.size(), 0);
        gradient.ends.assign(network.ends.size(), 0);
        lstm::loss_grad(network, data, gradient);
    });
    Vector all = gradient.layers;
    all.insert(all.end(), gradient.ends.begin(), gradient.ends.end());
    return Output::numbers(all);
}

}  // namespace

std::vector<Function> gradient_evals() {
    return {
        {"hello", "square", run_hello<false>},  {"hello", "double", run_hello<true>},
        {"llsq", "primal", run_llsq<false>},    {"llsq", "gradient", run_llsq<true>},
        {"lse", "primal", run_lse<false>},      {"lse", "gradient", run_lse<true>},
        {"det", "primal", run_det<false>},      {"det", "gradient", run_det<true>},
        {"ode", "primal", run_ode<false>},      {"ode", "gradient", run_ode<true>},
        {"gmm", "objective", run_gmm<false>},   {"gmm", "jacobian", run_gmm<true>},
        {"kmeans", "cost", run_kmeans<false>},  {"kmeans", "dir", run_kmeans<true>},
        {"lstm", "objective", run_lstm<false>}, {"lstm", "jacobian", run_lstm<true>},
    };
}

}  // namespace gradbench
