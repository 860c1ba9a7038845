// Puts one operation on a graph. Its second partials come from running the table's first ones in forward mode.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include "../dual.hpp"
#include "graph.hpp"

namespace adjoin::graph {

namespace operations = active::operations;

template <class Operation, class... Listed>
inline constexpr bool is_among = (std::is_same_v<Operation, Listed> || ...);

/// Constant between its jumps.
template <class Operation>
inline constexpr bool is_flat =
    is_among<Operation, operations::Of_floor, operations::Of_ceil, operations::Of_trunc, operations::Of_round,
             operations::Of_rint, operations::Of_nearbyint, operations::Of_logb>;

/// An operation that is not listed is taken to be curved in every way, which is never wrong.
template <class Operation>
constexpr Form form_of() {
    using namespace operations;
    if (is_among<Operation, Same, Negate, Add, Subtract, Shift, Of_fabs, Of_fmin, Of_fmax, Of_fdim, Of_fmod,
                 Of_remainder, Of_copysign, Of_nextafter>)
        return {};
    if (is_among<Operation, Multiply, Scale>) return {false, true, false};
    return {!std::is_same_v<Operation, Divide>, true, true};
}

struct Argument {
    Term term;
    double value = 0;
};

template <class Operation, std::size_t position, class T, std::size_t count>
T partial_of(const T& result, const std::array<T, count>& x) {
    if constexpr (count == 1)
        return active::times(T(1), Operation::template partial<position, T>(result, x[0]));
    else
        return active::times(T(1), Operation::template partial<position, T>(result, x[0], x[1]));
}

/// The derivative of partial `position` by the operand `by`, whose own partial is `slope`.
template <class Operation, std::size_t position, std::size_t count>
double second_partial(double result, const std::array<double, count>& values, std::size_t by, double slope) {
    using Dual = active::Dual<double>;
    std::array<Dual, count> moving;
    for (std::size_t i = 0; i < count; ++i) moving[i] = Dual(values[i], i == by ? 1 : 0);
    return partial_of<Operation, position>(Dual(result, slope), moving).tangent();
}

/// A function of one vertex. If nothing is needed of it but its slope, that is only a new weight.
template <class Operation, std::size_t position, std::size_t count>
Term add_along(Graph& graph, double result, const std::array<double, count>& values, const Term& term) {
    using active::times;
    const double slope = partial_of<Operation, position>(result, values);
    const Term scaled = {term.id, times(term.weight, slope)};
    if constexpr (position == 0 ? form_of<Operation>().first : form_of<Operation>().second) {
        if (graph.order() == Order::Second) {
            const double bend = second_partial<Operation, position>(result, values, position, slope);
            const Id id = graph.add(scaled);
            graph.add_curvature({id, {true, false, false}, times(times(bend, term.weight), term.weight), 0, 0});
            return {id, 1};
        }
    }
    return scaled;
}

template <class Operation>
Term add_operation(Graph& graph, double result, const Argument& a) {
    if (is_flat<Operation> || a.term.id == 0) return {};
    return add_along<Operation, 0>(graph, result, std::array<double, 1>{a.value}, a.term);
}

template <class Operation>
Term add_operation(Graph& graph, double result, const Argument& a, const Argument& b) {
    using active::times;
    const std::array<double, 2> values = {a.value, b.value};
    if (b.term.id == 0) return a.term.id == 0 ? Term() : add_along<Operation, 0>(graph, result, values, a.term);
    if (a.term.id == 0) return add_along<Operation, 1>(graph, result, values, b.term);
    const double by_a = partial_of<Operation, 0>(result, values);
    const double by_b = partial_of<Operation, 1>(result, values);
    const Id id = graph.add({a.term.id, times(a.term.weight, by_a)}, {b.term.id, times(b.term.weight, by_b)});
    if constexpr (constexpr Form form = form_of<Operation>(); form.is_curved()) {
        if (graph.order() == Order::Second) {
            const auto weighted = [](double partial, const Argument& one, const Argument& other) {
                return times(times(partial, one.term.weight), other.term.weight);
            };
            Curvature curvature = {id, form, 0, 0, 0};
            if (form.first) curvature.first = weighted(second_partial<Operation, 0>(result, values, 0, by_a), a, a);
            curvature.mixed = weighted(second_partial<Operation, 1>(result, values, 0, by_a), a, b);
            if (form.second) curvature.second = weighted(second_partial<Operation, 1>(result, values, 1, by_b), b, b);
            graph.add_curvature(curvature);
        }
    }
    return {id, 1};
}

template <class Operation>
Term add_operation([[maybe_unused]] Graph& graph, [[maybe_unused]] double result, const Argument& a, const Argument& b,
                   const Argument& c) {
    if constexpr (std::is_same_v<Operation, operations::Select>) {
        return a.value != 0 ? b.term : c.term;
    } else {
        static_assert(std::is_same_v<Operation, operations::MultiplyAdd>);
        const double product = a.value * b.value;
        const Argument first = {add_operation<operations::Multiply>(graph, product, a, b), product};
        return add_operation<operations::Add>(graph, result, first, c);
    }
}

/// `hypot(hypot(a, b), c)`. Where `a` and `b` are zero, the inner one has a kink that the whole has not.
inline Term add_length(Graph& graph, double result, double inner, const std::array<Argument, 3>& x) {
    const bool swaps = inner == 0;
    const double part = swaps ? result : inner;
    const Argument first = {add_operation<operations::Of_hypot>(graph, part, x[swaps ? 2 : 0], x[1]), part};
    return add_operation<operations::Of_hypot>(graph, result, first, x[swaps ? 0 : 2]);
}

}  // namespace adjoin::graph
