// The recording of a jvp or an hvp. See Note [Recordings].
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "../../tape/graph/recorder.hpp"
#include "../inputs.hpp"

namespace adjoin::retyped::on_graph {

using active::Id;
using graph::Order;

/// A number in an added parameter, of any floating type.
class Slot {
public:
    Slot() = default;
    template <class T>
    explicit Slot(T* number) : address_(number), size_(sizeof(T)) {}

    explicit operator bool() const { return address_ != nullptr; }
    const void* address() const { return address_; }

    double get() const {
        double value = 0;
        visit([&](auto& number) { value = static_cast<double>(number); });
        return value;
    }
    void set(double value) const {
        visit([&](auto& number) { number = static_cast<std::decay_t<decltype(number)>>(value); });
    }
    void add(double value) const {
        visit([&](auto& number) { number = static_cast<std::decay_t<decltype(number)>>(number + value); });
    }

private:
    template <class Visit>
    void visit(const Visit& use) const {
        if (!address_) return;
        if (size_ == sizeof(double)) return use(*static_cast<double*>(address_));
        if (size_ == sizeof(float)) return use(*static_cast<float*>(address_));
        use(*static_cast<long double*>(address_));
    }

    void* address_ = nullptr;
    std::size_t size_ = 0;
};

/// Has this thread's graph to itself while it lives. A derivative that the function calls gets another.
class Lease {
public:
    explicit Lease(Order order) {
        if (depth_ > 0) outer_ = std::exchange(graph::current(), graph::Graph());
        graph::current().restart(order);
        ++depth_;
    }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    // NOLINTNEXTLINE(bugprone-exception-escape): a graph only shrinks here.
    ~Lease() {
        graph::current().restart(Order::First);
        if (outer_) graph::current() = std::move(*outer_);
        release_retyped_graph = [] {
            if (depth_ == 0) graph::current() = graph::Graph();
        };
        --depth_;
    }

private:
    static inline thread_local int depth_ = 0;

    std::optional<graph::Graph> outer_;
};

/// It gives a jvp if it is of the first order, and an hvp if it is of the second.
class Recording {
public:
    using Tape = graph::Tape;
    static constexpr std::size_t channels = most_channels;

    explicit Recording(Order order) : lease_(order) {}

    /// Stands for the three added parameters of an hvp together: arguments may share a twin only if they share all.
    const void* joint(const void* direction, const void* adjoint, const void* product) {
        return &*joints_.insert({direction, adjoint, product}).first;
    }

    template <class T>
    void add(graph::Number<T>& number, const T* original, T* added, Role role) {
        Tape::current().input(number);
        inputs_.push_back({number.id(), original, {}});
        inputs_.back().slots[channel_of(role)] = Slot(added);
    }

    template <class T>
    void attach(const graph::Number<T>& number, const T* original, T* added, Role role) {
        const auto input = std::lower_bound(inputs_.begin(), inputs_.end(), number.id(),
                                            [](const Input& each, Id wanted) { return each.id < wanted; });
        if (input == inputs_.end() || input->id != number.id() || (original && original != input->original)) return;
        if (Slot& slot = input->slots[channel_of(role)]; !slot) slot = Slot(added);
    }

    /// For the result of an hvp.
    template <class T>
    void seed(const graph::Number<T>& number, double /*weight*/) {
        outputs_.push_back(recorded_id(number));
    }
    template <class T>
    void add_output(const graph::Number<T>& number, T& tangent) {
        outputs_.push_back(recorded_id(number));
        tangents_.emplace_back(&tangent);
    }

    void finish() const {
        graph::current().check(outputs_);
        if (graph::current().order() == Order::First) return deliver_tangents();
        deliver_products();
    }

private:
    struct Input {
        Id id;
        const void* original;
        std::array<Slot, channels> slots;
    };

    std::vector<double> tangents_from(Role role) const {
        std::vector<double> tangents(graph::current().size());
        for (const Input& input : inputs_) tangents[input.id] = input.slots[channel_of(role)].get();
        graph::current().forward(tangents.data());
        return tangents;
    }

    void deliver_tangents() const {
        const std::vector<double> tangents = tangents_from(Role::Input);
        for (std::size_t i = 0; i < outputs_.size(); ++i) tangents_[i].set(tangents[outputs_[i]]);
    }

    void deliver_products() const {
        const graph::Graph& recorded = graph::current();
        std::vector<double> adjoints(recorded.size());
        std::vector<double> products(recorded.size());
        for (const Id id : outputs_) adjoints[id] = 1;
        recorded.reverse(adjoints.data());
        recorded.reverse_tangents(adjoints.data(), tangents_from(Role::Direction).data(), products.data());
        for (const Input& input : inputs_) {
            input.slots[channel_of(Role::Input)].add(adjoints[input.id]);
            input.slots[channel_of(Role::Product)].add(products[input.id]);
        }
    }

    Lease lease_;
    /// In the order of their identifiers.
    std::vector<Input> inputs_;
    std::vector<Id> outputs_;
    std::vector<Slot> tangents_;
    std::set<std::array<const void*, channels>> joints_;
};

}  // namespace adjoin::retyped::on_graph
