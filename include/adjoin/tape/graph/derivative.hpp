// A graph as the Jacobian of its outputs, or the Hessian of its one output. See Note [Sweepers].
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "../../sweeps/dependences.hpp"
#include "graph.hpp"

namespace adjoin::graph {

/// An input that is a column. A column may have any number of them.
struct Column {
    Id id;
    std::size_t number;
};

class Derivative {
public:
    static constexpr std::size_t width = 4;

    /// It is a Hessian if the graph is of the second order.
    Derivative(Graph graph, std::vector<Id> outputs, std::vector<Column> inputs, std::size_t columns)
        : graph_(std::move(graph)), outputs_(std::move(outputs)), inputs_(std::move(inputs)), columns_(columns) {
        if (!is_hessian()) return;
        adjoints_.resize(graph_.size());
        for (const Id id : outputs_) adjoints_[id] = 1;
        graph_.reverse(adjoints_.data());
    }

    std::size_t rows() const { return is_hessian() ? columns_ : outputs_.size(); }
    std::size_t columns() const { return columns_; }

    /// Of a Hessian's output.
    std::vector<double> gradient() const {
        std::vector<double> sums(columns_);
        for (const Column& input : inputs_) sums[input.number] += adjoints_[input.id];
        return sums;
    }

    void forward(std::size_t count, const double* in, double* out) {
        tangents_.assign(graph_.size(), Lanes());
        for (std::size_t k = 0; k < count; ++k)
            for (const Column& input : inputs_) tangents_[input.id][k] = in[k * columns_ + input.number];
        graph_.forward(tangents_.data());
        if (is_hessian()) {
            weights_.assign(graph_.size(), Lanes());
            graph_.reverse_tangents(adjoints_.data(), tangents_.data(), weights_.data());
            return read_weights(count, out);
        }
        for (std::size_t k = 0; k < count; ++k)
            for (const Id id : outputs_) *out++ = tangents_[id][k];
    }

    void reverse(std::size_t count, const double* in, double* out) {
        if (is_hessian()) return forward(count, in, out);
        weights_.assign(graph_.size(), Lanes());
        for (std::size_t k = 0; k < count; ++k)
            for (const Id id : outputs_) weights_[id][k] += *in++;
        graph_.reverse(weights_.data());
        read_weights(count, out);
    }

    /// One reverse sweep over a Jacobian, which several threads may run at once.
    std::vector<double> transposed_times(const std::vector<double>& weights) const {
        std::vector<double> adjoints(graph_.size());
        for (std::size_t i = 0; i < outputs_.size(); ++i) adjoints[outputs_[i]] += weights[i];
        graph_.reverse(adjoints.data());
        std::vector<double> sums(columns_);
        for (const Column& input : inputs_) sums[input.number] += adjoints[input.id];
        return sums;
    }

    /// See Note [Finding a pattern].
    sweeps::Pattern pattern() const {
        using Set = sweeps::Dependences::Set;
        sweeps::Dependences dependences(columns_);
        const std::vector<bool> is_reached = graph_.reached_from(outputs_);
        std::vector<Set> sets(graph_.size());
        for (const Column& input : inputs_) sets[input.id] = input.number + 1;
        graph_.forwards(
            [&](Id id, const Vertex& vertex) {
                if (vertex.first != 0 && is_reached[id])
                    sets[id] = dependences.join(sets[vertex.first], sets[vertex.second]);
            },
            [&](const LinearMap& map) {
                Set all = 0;
                for (const Id id : map.inputs) all = dependences.join(all, sets[id]);
                std::fill_n(sets.data() + map.first, map.size, all);
            });
        if (!is_hessian()) {
            std::vector<Set> by_row;
            by_row.reserve(outputs_.size());
            for (const Id id : outputs_) by_row.push_back(sets[id]);
            return dependences.first_order(by_row);
        }
        for (const Curvature& curvature : graph_.curvatures()) {
            if (!is_reached[curvature.id]) continue;
            const Set first = sets[graph_[curvature.id].first];
            const Set second = sets[graph_[curvature.id].second];
            if (curvature.form.first) dependences.meet(first, first);
            if (curvature.form.mixed) dependences.meet(first, second);
            if (curvature.form.second) dependences.meet(second, second);
        }
        return dependences.second_order();
    }

private:
    using Lanes = active::Directions<double, width>;

    bool is_hessian() const { return graph_.order() == Order::Second; }

    void read_weights(std::size_t count, double* out) const {
        std::fill_n(out, count * columns_, 0.0);
        for (std::size_t k = 0; k < count; ++k)
            for (const Column& input : inputs_) out[k * columns_ + input.number] += weights_[input.id][k];
    }

    Graph graph_;
    std::vector<Id> outputs_;
    std::vector<Column> inputs_;
    std::size_t columns_;
    std::vector<double> adjoints_;
    std::vector<Lanes> tangents_, weights_;
};

}  // namespace adjoin::graph
