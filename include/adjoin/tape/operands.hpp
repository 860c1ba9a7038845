// What the operators of active numbers accept, and how numbers of different depths meet.
#pragma once

#include <type_traits>
#include <utility>

#include "../hints.hpp"

namespace adjoin::active {

/// Note [Families]
/// An active type has `value()`, which gives a `Number`, and names the `ActiveFamily` that applies operations to it.
/// A `Number` may be active itself, which is how derivatives nest. Among the operands of one operation, the deepest
/// decide the family, and the others are constants to it.
template <class T, class = void>
struct Layers {
    static constexpr int depth = 0;
    using Plain = T;
};

template <class T>
struct Layers<T, std::void_t<typename T::ActiveFamily>> {
    static constexpr int depth = 1 + Layers<typename T::Number>::depth;
    using Plain = typename Layers<typename T::Number>::Plain;
};

template <class T>
inline constexpr int depth_of = Layers<std::decay_t<T>>::depth;
template <class T>
inline constexpr bool is_active_type = depth_of<T> > 0;
/// The built-in type at the bottom of an active one. Any other type is its own.
template <class T>
using Plain = typename Layers<std::decay_t<T>>::Plain;

template <class T, class Bare = std::decay_t<T>>
inline constexpr bool is_operand =
    is_active_type<T> || std::is_arithmetic_v<Bare> || (std::is_enum_v<Bare> && std::is_convertible_v<Bare, int>);

template <class... T>
using IfActive = std::enable_if_t<(is_operand<T> && ...) && (is_active_type<T> || ...), int>;

template <class First, class... Rest>
struct Deepest {
    using Type = std::decay_t<First>;
};

template <class First, class Second, class... Rest>
struct Deepest<First, Second, Rest...>
    : Deepest<std::conditional_t<(depth_of<Second> > depth_of<First>), Second, First>, Rest...> {};

template <class... T>
using FamilyOf = typename Deepest<T...>::Type::ActiveFamily;

/// Whether an operand is more than a constant to a family.
template <class Family, class T>
constexpr bool belongs_to() {
    if constexpr (depth_of<T> == Family::depth)
        static_assert(std::is_same_v<typename std::decay_t<T>::ActiveFamily, Family>,
                      "these active numbers are of different kinds, or belong to different tapes");
    return depth_of<T> == Family::depth;
}

/// What an operand is to the layer below a family.
template <class Family, class T>
ADJOIN_INLINE auto value_for(const T& operand) {
    if constexpr (belongs_to<Family, T>())
        return operand.value();
    else if constexpr (is_active_type<T>)
        return typename Family::Value(operand);
    else
        return +operand;
}

template <class Operation, class... T>
ADJOIN_INLINE auto operate(T&&... operands) {
    return FamilyOf<T...>::template operate<Operation>(std::forward<T>(operands)...);
}

/// The outcome of a comparison or the like, which has no derivative but may steer the program.
template <class Test, class... T>
ADJOIN_INLINE auto observe(const T&... operands) {
    using Family = FamilyOf<T...>;
    if constexpr (Family::replays) Family::template remember<Test>(operands...);
    return Test::value(value_for<Family>(operands)...);
}

/// The value without any derivative.
template <class T>
ADJOIN_BODY constexpr auto plain(const T& number) {
    if constexpr (is_active_type<T>)
        return plain(number.value());
    else
        return number;
}

/// Whether it is zero, and all its derivatives are.
template <class T>
ADJOIN_INLINE bool vanishes(const T& number) {
    if constexpr (std::is_arithmetic_v<T>)
        return number == 0;
    else
        return number.vanishes();
}

}  // namespace adjoin::active
