// Lets code that names the standard library's functions, as in `std::sin(x)`, take active numbers.
#pragma once

#include <algorithm>
#include <functional>
#include <iosfwd>
#include <limits>

#include "dual.hpp"
#include "variable.hpp"

namespace adjoin::active {

/// The variable that can hold an expression. Any other type is its own.
template <class T>
struct Settled {
    using Type = T;
};
template <class Tape, class... Parts>
struct Settled<Node<Tape, Parts...>> {
    using Type = Active<Tape, typename Node<Tape, Parts...>::Number>;
};

template <class T>
inline constexpr bool is_expression = !std::is_same_v<T, typename Settled<T>::Type>;

template <class A, class B>
using IfMixed =
    std::enable_if_t<!std::is_same_v<A, B>, typename Settled<decltype(select(true, std::declval<const A&>(),
                                                                             std::declval<const B&>()))>::Type>;

// The library's own take only two operands of one type.
template <class A, class B, IfActive<A, B> = 0>
IfMixed<A, B> min(const A& a, const B& b) {
    return select(b < a, b, a);
}
template <class A, class B, IfActive<A, B> = 0>
IfMixed<A, B> max(const A& a, const B& b) {
    return select(a < b, b, a);
}

template <class A, class B, class C, IfActive<A, B, C> = 0,
          std::enable_if_t<!std::is_same_v<A, B> || !std::is_same_v<A, C>, int> = 0>
auto clamp(const A& a, const B& low, const C& high) {
    using Result = typename Settled<decltype(fma(a, low, high))>::Type;
    return a < low ? Result(low) : high < a ? Result(high) : Result(a);
}

template <class Letter, class Traits, class T, IfActive<T> = 0>
std::basic_ostream<Letter, Traits>& operator<<(std::basic_ostream<Letter, Traits>& stream, const T& number) {
    return stream << plain(number);
}

template <class Letter, class Traits, class T, IfActive<T> = 0>
std::basic_istream<Letter, Traits>& operator>>(std::basic_istream<Letter, Traits>& stream, T& number) {
    // At the end of a stream, a number is left as it was.
    Plain<T> read = std::numeric_limits<Plain<T>>::quiet_NaN();
    if (stream >> read || !std::isnan(read)) number = read;
    return stream;
}

template <class T>
struct Limits : std::numeric_limits<Plain<T>> {
#define ADJOIN_LIMIT(name) \
    static constexpr T name() { return T(std::numeric_limits<Plain<T>>::name()); }
    // clang-format off
    ADJOIN_LIMIT(min) ADJOIN_LIMIT(max) ADJOIN_LIMIT(lowest) ADJOIN_LIMIT(epsilon) ADJOIN_LIMIT(round_error)
    ADJOIN_LIMIT(infinity) ADJOIN_LIMIT(quiet_NaN) ADJOIN_LIMIT(signaling_NaN) ADJOIN_LIMIT(denorm_min)
    // clang-format on
#undef ADJOIN_LIMIT
};

}  // namespace adjoin::active

// The standard allows no overloads in its namespace, but every implementation takes them, and without them each
// qualified call in a user's code would have to change.
namespace std {

// NOLINTBEGIN(misc-unused-using-decls)
#define ADJOIN_OFFER(name, ...) using adjoin::active::name;
#define ADJOIN_OFFER_ONE(name) using adjoin::active::name;
ADJOIN_UNARY_FUNCTIONS(ADJOIN_OFFER)
ADJOIN_BINARY_FUNCTIONS(ADJOIN_OFFER)
ADJOIN_TESTS(ADJOIN_OFFER_ONE)
#undef ADJOIN_OFFER
#undef ADJOIN_OFFER_ONE
using adjoin::active::abs, adjoin::active::clamp, adjoin::active::fma, adjoin::active::frexp, adjoin::active::ldexp,
    adjoin::active::lerp, adjoin::active::max, adjoin::active::min, adjoin::active::modf, adjoin::active::remquo,
    adjoin::active::scalbn, adjoin::active::scalbln;
// NOLINTEND(misc-unused-using-decls)

template <class Tape, class Number>
class numeric_limits<adjoin::active::Active<Tape, Number>>
    : public adjoin::active::Limits<adjoin::active::Active<Tape, Number>> {};

template <class T, class Tangent>
class numeric_limits<adjoin::active::Dual<T, Tangent>>
    : public adjoin::active::Limits<adjoin::active::Dual<T, Tangent>> {};

template <class Tape, class Number>
struct hash<adjoin::active::Active<Tape, Number>> {
    size_t operator()(const adjoin::active::Active<Tape, Number>& number) const {
        return hash<adjoin::active::Plain<Number>>()(adjoin::active::plain(number));
    }
};

}  // namespace std
