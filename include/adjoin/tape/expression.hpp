// The right-hand side of a statement, kept as a tree until it is assigned.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "functions.hpp"

namespace adjoin::active {

/// Note [Expressions]
/// A node holds its operands by value, down to copies of the variables. So an expression that `auto` has caught, or
/// that a function returns, stays right whatever becomes of them. The optimiser removes the copies.
///
/// Every node has `leaves`, the number of variables in it, and these functions:
///   is_active()           Whether any of its variables has an identifier.
///   spread(weight, sink)  Calls `sink(id, weight * partial)` for each that has one. A sink that takes no
///                         partials gets only those that are 1, and `pass_over(is_active)` for the other operands.
///   save(writer), load(reader)  Its constants and variables, for a tape of primal values.
template <class T>
class Constant {
public:
    static constexpr std::size_t leaves = 0;
    static constexpr std::size_t constant_bytes = sizeof(T);

    ADJOIN_BODY explicit Constant(const T& value) : value_(value) {}
    ADJOIN_BODY const T& value() const { return value_; }
    ADJOIN_BODY static bool is_active() { return false; }

    template <class Writer>
    ADJOIN_BODY void save(Writer& writer) const {
        writer.put(value_);
    }
    template <class Reader>
    ADJOIN_BODY static Constant load(Reader& reader) {
        return Constant(reader.template take<T>());
    }

private:
    T value_;
};

/// Lighter to compile than a tuple.
template <std::size_t position, class T>
// NOLINTNEXTLINE(bugprone-exception-escape): only a checked variable throws as it moves.
struct Operand {
    T operand;
};

template <class Tape>
struct OnTape;

template <class Tape, class Operation, class Positions, class... Operands>
class Node;

template <class Tape, class Operation, class... Operands>
using NodeOf = Node<Tape, Operation, std::index_sequence_for<Operands...>, Operands...>;

template <class Tape, class Operation, std::size_t... positions, class... Operands>
// NOLINTNEXTLINE(bugprone-exception-escape): only a checked variable throws as it moves.
class Node<Tape, Operation, std::index_sequence<positions...>, Operands...> : Operand<positions, Operands>... {
    using Value = typename Tape::Value;

public:
    using ActiveFamily = OnTape<Tape>;
    /// Built-in types combine as they do in the plain program, so `float` keeps its rounding.
    using Number = std::conditional_t<std::is_arithmetic_v<Value>,
                                      decltype(Operation::value(std::declval<const Operands&>().value()...)), Value>;
    static constexpr std::size_t leaves = (Operands::leaves + ...);
    static constexpr std::size_t constant_bytes = (Operands::constant_bytes + ...);

    ADJOIN_BODY explicit Node(Operands... operands)
        : Operand<positions, Operands>{std::move(operands)}...,
          value_(Operation::value(Operand<positions, Operands>::operand.value()...)) {}

    ADJOIN_BODY const Number& value() const { return value_; }
    ADJOIN_BODY bool is_active() const { return (Operand<positions, Operands>::operand.is_active() || ...); }
    ADJOIN_CAST_TO_INTEGERS

    template <std::size_t position>
    ADJOIN_BODY const auto& child() const {
        return operand_at<position>(*this);
    }

    template <class Weight, class Sink>
    ADJOIN_BODY void spread(const Weight& weight, Sink& sink) const {
        (spread_to<positions>(Operand<positions, Operands>::operand, weight, sink), ...);
    }

    template <class Writer>
    ADJOIN_BODY void save(Writer& writer) const {
        (Operand<positions, Operands>::operand.save(writer), ...);
    }
    template <class Reader>
    ADJOIN_BODY static auto load(Reader& reader) {
        // Braces read the operands from left to right.
        return NodeOf<Tape, Operation, decltype(Operands::load(reader))...>{Operands::load(reader)...};
    }

private:
    template <std::size_t position, class T>
    ADJOIN_BODY static const T& operand_at(const Operand<position, T>& base) {
        return base.operand;
    }

    template <std::size_t position>
    ADJOIN_BODY auto partial() const {
        return Operation::template partial<position, Value>(
            static_cast<Value>(value_), static_cast<Value>(Operand<positions, Operands>::operand.value())...);
    }

    template <std::size_t position, class T, class Weight, class Sink>
    ADJOIN_BODY void spread_to([[maybe_unused]] const T& target, [[maybe_unused]] const Weight& weight,
                               [[maybe_unused]] Sink& sink) const {
        if constexpr (T::leaves > 0) {
            if constexpr (Sink::takes_partials || std::is_same_v<decltype(partial<position>()), One>) {
                if (Operation::is_cheap || target.is_active()) target.spread(times(weight, partial<position>()), sink);
            } else {
                sink.pass_over(target.is_active());
            }
        }
    }

    Number value_;
};

/// The family of a tape's variables and expressions. See Note [Families].
template <class Tape>
struct OnTape {
    using Value = typename Tape::Value;
    static constexpr int depth = 1 + depth_of<Value>;
    static constexpr bool replays = Tape::replays;

    template <class T>
    using Held = std::conditional_t<belongs_to<OnTape, T>(), std::decay_t<T>,
                                    Constant<decltype(value_for<OnTape>(std::declval<const std::decay_t<T>&>()))>>;

    template <class Operation, class... T>
    ADJOIN_BODY static auto operate(T&&... operands) {
        return NodeOf<Tape, Operation, Held<T>...>(hold(std::forward<T>(operands))...);
    }

    template <class Test, class... T>
    ADJOIN_BODY static void remember(const T&... operands) {
        Tape::current().record_test(operate<Test>(operands...), Test::text);
    }

private:
    template <class T>
    ADJOIN_BODY static Held<T> hold(T&& operand) {
        if constexpr (belongs_to<OnTape, T>())
            return std::forward<T>(operand);
        else
            return Held<T>(value_for<OnTape>(operand));
    }
};

}  // namespace adjoin::active
