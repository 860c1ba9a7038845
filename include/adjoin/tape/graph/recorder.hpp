// The tape whose numbers record a graph. See Note [Graphs].
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "../recorder.hpp"
#include "elementary.hpp"

namespace adjoin::active {

/// A kind of storage, like `Partials`. Being a `Tape`, a graph shares what stands in for Eigen's classes.
template <class Value, class Identifiers>
class Vertices;

template <>
class Tape<double, Vertices, Linear, void, false> {
public:
    using Value = double;
    using Handle = Linear::Handle<Tape, false>;
    static constexpr bool replays = false;

    static Tape& current() {
        thread_local Tape tape;
        return tape;
    }

    graph::Graph& graph() { return graph_; }
    const graph::Graph& identifiers() const { return graph_; }

    template <class Number>
    void input(Active<Tape, Number>& variable) {
        bind(variable, graph_.add());
    }
    /// Gives a variable the derivatives of a vertex.
    template <class Number>
    static void bind(Active<Tape, Number>& variable, Id id) {
        variable.handle_ = Handle(id);
    }

    template <class Expression>
    Id record(const Expression& expression) {
        const graph::Term term = term_of(expression);
        return term.id == 0 || term.weight == 1 ? term.id : graph_.add(term);
    }

private:
    template <class T>
    graph::Argument argument(const T& operand) {
        return {term_of(operand), static_cast<double>(operand.value())};
    }

    template <class T>
    static graph::Term term_of(const Constant<T>& /*constant*/) {
        return {};
    }
    template <class Number>
    static graph::Term term_of(const Active<Tape, Number>& variable) {
        return {variable.id(), 1};
    }
    template <class Operation, std::size_t... positions, class... Operands>
    graph::Term term_of(const Node<Tape, Operation, std::index_sequence<positions...>, Operands...>& node) {
        // Braces fix the order, and with it the rounding of the sweeps.
        const std::array<graph::Argument, sizeof...(positions)> all = {argument(node.template child<positions>())...};
        return graph::add_operation<Operation>(graph_, static_cast<double>(node.value()), all[positions]...);
    }

    template <class A, class B>
    using Length = Node<Tape, operations::Of_hypot, std::index_sequence<0, 1>, A, B>;

    template <class A, class B, class C>
    graph::Term term_of(const Length<Length<A, B>, C>& node) {
        const Length<A, B>& inner = node.template child<0>();
        return graph::add_length(graph_, static_cast<double>(node.value()), static_cast<double>(inner.value()),
                                 {argument(inner.template child<0>()), argument(inner.template child<1>()),
                                  argument(node.template child<1>())});
    }

    graph::Graph graph_;
};

}  // namespace adjoin::active

namespace adjoin::graph {

using Tape = active::Tape<double, active::Vertices, active::Linear, void, false>;

template <class Builtin>
using Number = active::Active<Tape, Builtin>;

/// What this thread is recording.
inline Graph& current() { return Tape::current().graph(); }

}  // namespace adjoin::graph
