// The evals that differentiate a function which takes gradients itself: particle and saddle.
// In a function's name, the first letter is the outer mode and the second the inner.
#include "evals.h"
#include "particle_miss_by_forward.hpp"
#include "particle_miss_by_reverse.hpp"
#include "saddle_price_by_forward.hpp"
#include "saddle_price_by_reverse.hpp"

namespace gradbench {
namespace {

enum class Mode : bool { forward, reverse };

/// `Cost` has a function of x and `constants`, and its two derivatives.
template <Mode mode, class Cost, class Vector, class... Constants>
Vector minimise(const Vector& start, const Constants&... constants) {
    const auto gradient_at = [&](const Vector& x) {
        if constexpr (mode == Mode::forward)
            return descent::forward_gradient(
                x, [&](const Vector& at, Vector& dot, double& slope) { Cost::jvp(at, constants..., dot, slope); });
        else
            return descent::reverse_gradient(
                x, [&](const Vector& at, Vector& gradient) { Cost::grad(at, constants..., gradient); });
    };
    return descent::argmin(start, [&](const Vector& x) { return Cost::value(x, constants...); }, gradient_at);
}

template <auto function, auto its_jvp, auto its_grad>
struct Derivatives {
    static constexpr auto value = function;
    static constexpr auto jvp = its_jvp;
    static constexpr auto grad = its_grad;
};

template <Mode outer, class Miss>
Output run_particle(const Input& input, Timer& timer) {
    const particle::Control start = {input["w"].number()};
    particle::Control best{};
    timer.measure([&] { best = minimise<outer, Miss>(start); });
    return Output::number(best[0]);
}

template <Mode outer, class Price>
Output run_saddle(const Input& input, Timer& timer) {
    const std::vector<double> numbers = input["start"].numbers(2);
    const saddle::Plane start = {numbers[0], numbers[1]};
    saddle::Plane x{};
    saddle::Plane y{};
    timer.measure([&] {
        x = minimise<outer, Price>(start, start);
        y = outer == Mode::forward ? saddle::reply_by_forward(x, start) : saddle::reply_by_reverse(x, start);
    });
    return Output::numbers({x[0], x[1], y[0], y[1]});
}

}  // namespace

std::vector<Function> nested_evals() {
    using namespace particle;
    using namespace saddle;
    using MissByForward = Derivatives<miss_by_forward, miss_by_forward_jvp, miss_by_forward_grad>;
    using MissByReverse = Derivatives<miss_by_reverse, miss_by_reverse_jvp, miss_by_reverse_grad>;
    using PriceByForward = Derivatives<price_by_forward, price_by_forward_jvp, price_by_forward_grad>;
    using PriceByReverse = Derivatives<price_by_reverse, price_by_reverse_jvp, price_by_reverse_grad>;
    return {{"particle", "ff", run_particle<Mode::forward, MissByForward>},
            {"particle", "fr", run_particle<Mode::forward, MissByReverse>},
            {"particle", "rf", run_particle<Mode::reverse, MissByForward>},
            {"particle", "rr", run_particle<Mode::reverse, MissByReverse>},
            {"saddle", "ff", run_saddle<Mode::forward, PriceByForward>},
            {"saddle", "fr", run_saddle<Mode::forward, PriceByReverse>},
            {"saddle", "rf", run_saddle<Mode::reverse, PriceByForward>},
            {"saddle", "rr", run_saddle<Mode::reverse, PriceByReverse>}};
}

}  // namespace gradbench
