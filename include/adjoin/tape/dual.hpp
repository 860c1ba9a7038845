// Forward mode: a number that carries its derivative along.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "directions.hpp"
#include "functions.hpp"

namespace adjoin::active {

/// `Tangent` is T, or `Directions<T, n>`. T may be active, for a higher order.
template <class T, class Tangent = T>
class Dual : public Assignments<Dual<T, Tangent>> {
public:
    using Number = T;

    /// See Note [Families].
    struct ActiveFamily {
        using Value = T;
        static constexpr int depth = 1 + depth_of<T>;
        static constexpr bool replays = false;

        template <class Operation, class... Operands>
        ADJOIN_BODY static Dual operate(const Operands&... operands) {
            return operate_at<Operation>(std::index_sequence_for<Operands...>(), operands...);
        }
    };

    Dual() = default;
    template <class Other, std::enable_if_t<is_operand<Other> && (depth_of<Other> <= depth_of<T>), int> = 0>
    // NOLINTNEXTLINE(google-explicit-constructor): it stands in for a built-in number.
    ADJOIN_BODY Dual(const Other& constant) : value_(static_cast<T>(constant)), tangent_() {}
    ADJOIN_BODY Dual(T value, Tangent tangent) : value_(std::move(value)), tangent_(std::move(tangent)) {}

    ADJOIN_BODY const T& value() const { return value_; }
    ADJOIN_BODY const Tangent& tangent() const { return tangent_; }
    T& value() { return value_; }
    Tangent& tangent() { return tangent_; }
    bool vanishes() const { return active::vanishes(value_) && active::vanishes(tangent_); }
    ADJOIN_CAST_TO_INTEGERS

private:
    template <class Operation, std::size_t... positions, class... Operands>
    ADJOIN_BODY static Dual operate_at(std::index_sequence<positions...> /*positions*/, const Operands&... operands) {
        Dual result(Operation::value(value_for<ActiveFamily>(operands)...));
        (result.add_part<Operation, positions>(operands, operands...), ...);
        return result;
    }

    template <class Operation, std::size_t position, class Own, class... Operands>
    ADJOIN_BODY void add_part([[maybe_unused]] const Own& own, [[maybe_unused]] const Operands&... operands) {
        if constexpr (belongs_to<ActiveFamily, Own>()) {
            if (!Operation::is_cheap && active::vanishes(own.tangent_)) return;
            tangent_ += times(own.tangent_, Operation::template partial<position, T>(
                                                value_, static_cast<T>(value_for<ActiveFamily>(operands))...));
        }
    }

    T value_;
    Tangent tangent_;
};

}  // namespace adjoin::active
