// A graph that has outlived its call, behind the added parameters of a vjp.
#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "../../sweeps/twins.hpp"
#include "../../tape/graph/derivative.hpp"

namespace adjoin::retyped::on_graph {

/// What the call showed of one added parameter.
template <class Number, unsigned groups_>
struct Extent {
    static constexpr unsigned groups = groups_;
    std::size_t objects, numbers;

    template <class Added, class Visit>
    void for_each_run(Added& added, const Visit& visit) const {
        if constexpr (std::is_pointer_v<Added>)
            sweeps::for_each_run<Number>(added, added ? objects : 0, visit);
        else
            sweeps::for_each_run<Number>(&added, 1, visit);
    }

    template <class Added>
    void check(Added& added) const {
        std::size_t total = 0;
        for_each_run(added, [&](const Number* /*first*/, std::size_t count) { total += count; });
        if (total != numbers)
            detail::fail<std::out_of_range>("adjoin: an adjoint does not have the size of its original");
    }

    /// Takes the weights of an output, and leaves zeros.
    template <class Added>
    void consume(Added& added, double* weights) const {
        for_each_run(added, [&](Number* first, std::size_t count) {
            for (std::size_t i = 0; i < count; ++i) *weights++ = std::exchange(first[i], Number());
        });
    }

    template <class Added>
    void add(Added& added, const double* adjoints) const {
        for_each_run(added, [&](Number* first, std::size_t count) {
            for (std::size_t i = 0; i < count; ++i) first[i] = static_cast<Number>(first[i] + *adjoints++);
        });
    }
};

/// If the result has numbers, its extent is last, as the seed is.
template <bool has_seed, class... Extents>
class KeptReverse {
public:
    explicit KeptReverse(graph::Derivative derivative, Extents... extents)
        : derivative_(std::make_shared<const graph::Derivative>(std::move(derivative))), extents_(extents...) {}

    template <class... Added>
    void operator()(Added&... added) const {
        std::apply([&](const Extents&... extents) { sweep(std::pair<const Extents&, Added&>(extents, added)...); },
                   extents_);
    }

private:
    template <class... Each>
    void sweep(const Each&... each) const {
        (each.first.check(each.second), ...);
        std::vector<double> weights(derivative_->rows());
        // Among the rows, the result is first.
        std::size_t row = has_seed ? std::get<sizeof...(Extents) - 1>(extents_).numbers : 0;
        std::size_t left = sizeof...(Extents);
        const auto consume = [&](const auto& extent, auto& added) {
            if (--left == 0 && has_seed) row = 0;
            if ((extent.groups & sweeps::outputs) == 0) return;
            extent.consume(added, weights.data() + row);
            row += extent.numbers;
        };
        (consume(each.first, each.second), ...);

        const std::vector<double> adjoints = derivative_->transposed_times(weights);
        std::size_t column = 0;
        const auto add = [&](const auto& extent, auto& added) {
            if ((extent.groups & sweeps::inputs) == 0) return;
            extent.add(added, adjoints.data() + column);
            column += extent.numbers;
        };
        (add(each.first, each.second), ...);
    }

    std::shared_ptr<const graph::Derivative> derivative_;
    std::tuple<Extents...> extents_;
};

}  // namespace adjoin::retyped::on_graph
