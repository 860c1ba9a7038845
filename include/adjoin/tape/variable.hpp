// The number that stands in for `double` on a tape.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "expression.hpp"
#include "identifiers.hpp"

namespace adjoin::active {

/// With linear identifiers it is trivial, as `double` is: it starts undefined, and is passive if its bytes are zero.
/// `Stored` may be another built-in type than the tape's, so that `float` and `double` share a tape of partials.
template <class Tape_, class Stored = typename Tape_::Value>
// NOLINTNEXTLINE(bugprone-exception-escape): only a checked one throws as it moves, and it is not noexcept.
class Active : public Assignments<Active<Tape_, Stored>> {
public:
    using Tape = Tape_;
    using Number = Stored;
    using ActiveFamily = OnTape<Tape>;
    static constexpr std::size_t leaves = 1;
    static constexpr std::size_t constant_bytes = 0;
    static_assert(!Tape::replays || std::is_same_v<Stored, typename Tape::Value>);

    /// This thread's tape.
    ADJOIN_BODY static Tape& tape() { return Tape::current(); }

    Active() = default;

    // NOLINTBEGIN(google-explicit-constructor): it stands in for a built-in number.
    template <class T, std::enable_if_t<is_operand<T> && (depth_of<T> < ActiveFamily::depth), int> = 0>
    ADJOIN_BODY constexpr Active(const T& constant) : value_(static_cast<Number>(constant)), handle_(nullptr) {}

    template <class Other>
    ADJOIN_BODY Active(const Active<Tape, Other>& other)
        : value_(static_cast<Number>(other.value_)), handle_(other.handle_) {}

    /// Records one statement.
    template <class... Parts>
    ADJOIN_BODY Active(const Node<Tape, Parts...>& expression)
        : value_(static_cast<Number>(expression.value())),
          handle_(expression.is_active() ? Tape::current().record(expression) : Id(0)) {}
    // NOLINTEND(google-explicit-constructor)

    ADJOIN_BODY constexpr const Number& value() const { return value_; }
    ADJOIN_BODY Id id() const { return handle_.id(); }
    Id unchecked_id() const { return handle_.unchecked_id(); }
    /// Whether it depends on an input.
    ADJOIN_BODY bool is_active() const { return id() != 0; }
    bool vanishes() const { return !is_active() && active::vanishes(value_); }
    ADJOIN_CAST_TO_INTEGERS

    // See Note [Expressions].
    template <class Weight, class Sink>
    ADJOIN_BODY void spread(const Weight& weight, Sink& sink) const {
        if (is_active()) sink(id(), weight);
    }
    template <class Writer>
    ADJOIN_BODY void save(Writer& writer) const {
        writer.put_variable(id(), value_);
    }
    template <class Reader>
    ADJOIN_BODY static auto load(Reader& reader) {
        return reader.take_variable();
    }

private:
    template <class, class>
    friend class Active;
    friend Tape;

    Number value_;
    typename Tape::Handle handle_;
};

}  // namespace adjoin::active
