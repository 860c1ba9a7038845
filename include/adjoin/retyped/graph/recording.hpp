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

struct Input {
    Id id;
    const void* original;
    std::array<Slot, most_channels> slots;
};

/// Where a graph meets the added parameters.
struct Ends {
    /// In the order of their identifiers.
    std::vector<Input> inputs;
    std::vector<Id> outputs;
    /// For each output of a jvp.
    std::vector<Slot> tangents;
};

/// While it lives, the next jvp or hvp that starts in this thread leaves its recording here, and sweeps nothing.
class Keeper {
public:
    Keeper() { waiting_ = this; }
    Keeper(const Keeper&) = delete;
    Keeper& operator=(const Keeper&) = delete;
    ~Keeper() { waiting_ = nullptr; }

    static Keeper* take() { return std::exchange(waiting_, nullptr); }

    graph::Graph recorded;
    Ends ends;

private:
    static inline thread_local Keeper* waiting_ = nullptr;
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
        ends_.inputs.push_back({number.id(), original, {}});
        ends_.inputs.back().slots[channel_of(role)] = Slot(added);
    }

    template <class T>
    void attach(const graph::Number<T>& number, const T* original, T* added, Role role) {
        const auto input = std::lower_bound(ends_.inputs.begin(), ends_.inputs.end(), number.id(),
                                            [](const Input& each, Id wanted) { return each.id < wanted; });
        if (input == ends_.inputs.end() || input->id != number.id() || (original && original != input->original))
            return;
        if (Slot& slot = input->slots[channel_of(role)]; !slot) slot = Slot(added);
    }

    /// For the result of an hvp.
    template <class T>
    void seed(const graph::Number<T>& number, double /*weight*/) {
        ends_.outputs.push_back(recorded_id(number));
    }
    template <class T>
    void add_output(const graph::Number<T>& number, T& tangent) {
        ends_.outputs.push_back(recorded_id(number));
        ends_.tangents.emplace_back(&tangent);
    }

    void finish() {
        graph::current().check(ends_.outputs);
        if (keeper_) {
            std::swap(keeper_->recorded, graph::current());
            keeper_->ends = std::move(ends_);
        } else if (graph::current().order() == Order::First) {
            deliver_tangents();
        } else {
            deliver_products();
        }
    }

private:
    std::vector<double> tangents_from(Role role) const {
        std::vector<double> tangents(graph::current().size());
        for (const Input& input : ends_.inputs) tangents[input.id] = input.slots[channel_of(role)].get();
        graph::current().forward(tangents.data());
        return tangents;
    }

    void deliver_tangents() const {
        const std::vector<double> tangents = tangents_from(Role::Input);
        for (std::size_t i = 0; i < ends_.outputs.size(); ++i) ends_.tangents[i].set(tangents[ends_.outputs[i]]);
    }

    void deliver_products() const {
        const graph::Graph& recorded = graph::current();
        std::vector<double> adjoints(recorded.size());
        std::vector<double> products(recorded.size());
        for (const Id id : ends_.outputs) adjoints[id] = 1;
        recorded.reverse(adjoints.data());
        recorded.reverse_tangents(adjoints.data(), tangents_from(Role::Direction).data(), products.data());
        for (const Input& input : ends_.inputs) {
            input.slots[channel_of(Role::Input)].add(adjoints[input.id]);
            input.slots[channel_of(Role::Product)].add(products[input.id]);
        }
    }

    Lease lease_;
    Keeper* keeper_ = Keeper::take();
    Ends ends_;
    std::set<std::array<const void*, channels>> joints_;
};

}  // namespace adjoin::retyped::on_graph
