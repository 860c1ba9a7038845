// The operators and the functions of <cmath>, for every kind of active number.
#pragma once

#include <cmath>
#include <type_traits>
#include <utility>

#if __cplusplus >= 202002L && __has_include(<compare>)
#include <compare>
#endif

#include "operations.hpp"

namespace adjoin::active {

#define ADJOIN_UNARY(name, operation)                              \
    template <class A, IfActive<A> = 0>                            \
    ADJOIN_INLINE auto name(A&& a) {                               \
        return operate<operations::operation>(std::forward<A>(a)); \
    }
#define ADJOIN_BINARY(name, operation)                                                 \
    template <class A, class B, IfActive<A, B> = 0>                                    \
    ADJOIN_INLINE auto name(A&& a, B&& b) {                                            \
        return operate<operations::operation>(std::forward<A>(a), std::forward<B>(b)); \
    }
#define ADJOIN_UNARY_FUNCTION(name, ...) ADJOIN_UNARY(name, Of_##name)
#define ADJOIN_BINARY_FUNCTION(name, ...) ADJOIN_BINARY(name, Of_##name)
#define ADJOIN_COMPARISON(name, sign)                          \
    template <class A, class B, IfActive<A, B> = 0>            \
    ADJOIN_INLINE bool operator sign(const A& a, const B& b) { \
        return observe<operations::name>(a, b);                \
    }
#define ADJOIN_TEST(name)                         \
    template <class A, IfActive<A> = 0>           \
    ADJOIN_INLINE auto name(const A& a) {         \
        return observe<operations::Of_##name>(a); \
    }

ADJOIN_UNARY(operator+, Same)
ADJOIN_UNARY(operator-, Negate)
ADJOIN_BINARY(operator+, Add)
ADJOIN_BINARY(operator-, Subtract)
ADJOIN_BINARY(operator*, Multiply)
ADJOIN_BINARY(operator/, Divide)
ADJOIN_UNARY(abs, Of_fabs)
ADJOIN_BINARY(ldexp, Shift)
ADJOIN_BINARY(scalbn, Shift)
ADJOIN_BINARY(scalbln, Shift)
ADJOIN_UNARY_FUNCTIONS(ADJOIN_UNARY_FUNCTION)
ADJOIN_BINARY_FUNCTIONS(ADJOIN_BINARY_FUNCTION)
ADJOIN_COMPARISONS(ADJOIN_COMPARISON)
ADJOIN_TESTS(ADJOIN_TEST)

#undef ADJOIN_UNARY
#undef ADJOIN_BINARY
#undef ADJOIN_UNARY_FUNCTION
#undef ADJOIN_BINARY_FUNCTION
#undef ADJOIN_COMPARISON
#undef ADJOIN_TEST

#ifdef __cpp_lib_three_way_comparison
template <class A, class B, IfActive<A, B> = 0>
std::partial_ordering operator<=>(const A& a, const B& b) {
    using Order = std::partial_ordering;
    return operator<(a, b)    ? Order::less
           : operator>(a, b)  ? Order::greater
           : operator==(a, b) ? Order::equivalent
                              : Order::unordered;
}
#endif

/// `condition ? a : b` within one statement. Both are evaluated.
template <class A, class B, IfActive<A, B> = 0>
ADJOIN_INLINE auto select(bool condition, A&& a, B&& b) {
    return operate<operations::Select>(condition, std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, class C, IfActive<A, B, C> = 0>
ADJOIN_INLINE auto fma(A&& a, B&& b, C&& c) {
    return operate<operations::MultiplyAdd>(std::forward<A>(a), std::forward<B>(b), std::forward<C>(c));
}

template <class A, class B, class C, IfActive<A, B, C> = 0>
auto hypot(const A& a, const B& b, const C& c) {
    using std::hypot;
    return hypot(hypot(a, b), c);
}

template <class A, class B, class C, IfActive<A, B, C> = 0>
auto lerp(const A& a, const B& b, const C& t) {
    return (1 - t) * a + t * b;
}

template <class A, IfActive<A> = 0>
auto frexp(const A& a, int* exponent) {
    *exponent = isfinite(a) && a != 0 ? ilogb(a) + 1 : 0;
    return ldexp(a, -*exponent);
}

template <class A, class Whole, IfActive<A, Whole> = 0>
Whole modf(const A& a, Whole* whole) {
    const Whole all = a;
    *whole = trunc(all);
    if (isinf(all)) return std::copysign(Plain<Whole>(0), plain(all));
    return all == *whole && signbit(all) ? Whole(-(*whole - all)) : Whole(all - *whole);
}

template <class A, class B, IfActive<A, B> = 0>
auto remquo(const A& a, const B& b, int* quotient) {
    *quotient = observe<operations::Quotient>(a, b);
    return remainder(a, b);
}

/// The operators that an active variable has as members.
template <class Self>
struct Assignments {
#define ADJOIN_ASSIGNMENT(name, sign)                            \
    template <class T, std::enable_if_t<is_operand<T>, int> = 0> \
    ADJOIN_BODY Self& name(T&& other) {                          \
        Self& self = static_cast<Self&>(*this);                  \
        return self = self sign std::forward<T>(other);          \
    }
    ADJOIN_ASSIGNMENT(operator+=, +)
    ADJOIN_ASSIGNMENT(operator-=, -)
    ADJOIN_ASSIGNMENT(operator*=, *)
    ADJOIN_ASSIGNMENT(operator/=, /)
#undef ADJOIN_ASSIGNMENT

    Self& operator++() { return *this += 1; }
    Self& operator--() { return *this -= 1; }
    Self operator++(int) { return std::exchange(static_cast<Self&>(*this), static_cast<Self&>(*this) + 1); }
    Self operator--(int) { return std::exchange(static_cast<Self&>(*this), static_cast<Self&>(*this) - 1); }
};

/// A cast to an integer or to `bool`. There is none to a floating type: `plain` says that the derivative is dropped.
#define ADJOIN_CAST_TO_INTEGERS                                                      \
    template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0> \
    ADJOIN_BODY explicit operator Integer() const {                                  \
        return observe<operations::Truncate<Integer>>(*this);                        \
    }

}  // namespace adjoin::active
