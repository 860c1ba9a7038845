// The numbers of retyped code, and the conversions that it needs where C++ had built-in ones.
#pragma once

#include <complex>
#include <functional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>

#include "../tape.hpp"
#include "../tape/complex.hpp"

namespace adjoin::retyped {

/// A tape of its own, so that a derivative can be called while `adjoin::Real` is recording or being swept.
struct Tag;
using Tape = active::Tape<double, Partials, Linear, Tag>;

template <class Builtin>
using Number = Active<Tape, Builtin>;
using Double = Number<double>;
using Float = Number<float>;
using LongDouble = Number<long double>;

template <class T>
struct Unretyped {
    using Type = std::conditional_t<active::is_active_type<T> && !std::is_reference_v<T>, active::Plain<T>, T>;
};
/// The type that the source had, for a library's template that takes only built-in numbers.
template <class T>
using Builtin = typename Unretyped<T>::Type;

#ifdef __cpp_concepts
template <class T>
concept floating_point = std::is_floating_point_v<Builtin<T>>;
#endif

using active::plain;

template <class T>
inline constexpr bool is_plain_complex = false;
template <class T>
inline constexpr bool is_plain_complex<std::complex<T>> = std::is_floating_point_v<T>;

/// A variable for a built-in number or an expression, where overloads, deduction or `?:` need the exact type.
template <class On = Tape, class T>
ADJOIN_INLINE auto lift(T&& value) {
    using Bare = std::decay_t<T>;
    if constexpr (std::is_floating_point_v<Bare>)
        return Active<On, Bare>(value);
    else if constexpr (is_plain_complex<Bare>)
        return std::complex<Active<On, typename Bare::value_type>>(value.real(), value.imag());
    else
        return typename active::Settled<Bare>::Type(std::forward<T>(value));
}

/// The same for a constant that a reference is bound to, and that must outlive the statement.
template <class On = Tape, class T>
decltype(auto) lasting(T& constant) {
    if constexpr (std::is_floating_point_v<T>) {
        thread_local std::unordered_map<const void*, Active<On, std::remove_cv_t<T>>> twins;
        return std::as_const(twins[&constant] = constant);
    } else {
        return (constant);
    }
}

/// The same with a conversion.
template <class Target, class T>
ADJOIN_INLINE Target lift_to(const T& value) {
    return Target(value);
}

/// The step of a `std::accumulate` that starts from an integer.
struct TruncatingSum {
    template <class Integer, class T>
    Integer operator()(Integer sum, const T& term) const {
        return static_cast<Integer>(sum + term);
    }
};

/// Operands that are evaluated from left to right, as compilers do for a built-in operator but not for a call.
template <class Left, class Right>
struct InOrder {
    Left left;
    Right right;
};
template <class Left, class Right>
InOrder(Left, Right) -> InOrder<Left, Right>;
template <class Left, class Right, class Operator>
ADJOIN_INLINE auto combine(const InOrder<Left, Right>& operands, Operator apply) {
    return apply(operands.left, operands.right);
}

/// The value of a number that leaves the tape where its derivative could matter. It must have none.
template <class T>
auto passive(const T& number, int line) {
    if constexpr (active::is_active_type<T>) {
        if (number.is_active())
            detail::fail<std::domain_error>("adjoin: at line " + std::to_string(line) +
                                            ", a value with a derivative goes where the tape cannot follow");
    }
    return plain(number);
}

/// Math functions with one signature each, for code that takes their address.
namespace functions {
#define ADJOIN_UNARY(name, ...)   \
    template <class T>            \
    Number<T> name(Number<T> a) { \
        return active::name(a);   \
    }
#define ADJOIN_BINARY(name, ...)               \
    template <class T>                         \
    Number<T> name(Number<T> a, Number<T> b) { \
        return active::name(a, b);             \
    }
ADJOIN_UNARY_FUNCTIONS(ADJOIN_UNARY)
ADJOIN_UNARY(abs, 0)
ADJOIN_BINARY_FUNCTIONS(ADJOIN_BINARY)
#undef ADJOIN_UNARY
#undef ADJOIN_BINARY
}  // namespace functions

}  // namespace adjoin::retyped

/// With ADJOIN_TAPE_PROFILE, each retyped function is a scope of its tape's profile.
#ifdef ADJOIN_TAPE_PROFILE
#define ADJOIN_SCOPE(name) const ::adjoin::TapeScope<::adjoin::retyped::Double> adjoin_scope(name)
#else
#define ADJOIN_SCOPE(name) static_cast<void>(0)
#endif

// Retyped code is the user's text, and what compilers think of that they have said of the original.
#define ADJOIN_PRAGMA(text) _Pragma(#text)
#define ADJOIN_IGNORE(warning) ADJOIN_PRAGMA(GCC diagnostic ignored warning)
// clang-format off
#if defined(__clang__)
#define ADJOIN_BEGIN_RETYPED _Pragma("GCC diagnostic push") _Pragma("clang diagnostic ignored \"-Weverything\"")
#define ADJOIN_END_RETYPED _Pragma("GCC diagnostic pop")
#elif defined(__GNUC__)
#define ADJOIN_BEGIN_RETYPED _Pragma("GCC diagnostic push") ADJOIN_IGNORE("-Wpragmas") ADJOIN_IGNORE("-Wpedantic") \
    ADJOIN_IGNORE("-Wunused-parameter") ADJOIN_IGNORE("-Wunused-variable") ADJOIN_IGNORE("-Wunused-function") \
    ADJOIN_IGNORE("-Wunused-but-set-variable") ADJOIN_IGNORE("-Wunused-but-set-parameter") \
    ADJOIN_IGNORE("-Wunused-local-typedefs") ADJOIN_IGNORE("-Wunused-value") ADJOIN_IGNORE("-Wunused-label") \
    ADJOIN_IGNORE("-Wshadow") ADJOIN_IGNORE("-Wsign-compare") ADJOIN_IGNORE("-Wimplicit-fallthrough") \
    ADJOIN_IGNORE("-Wmissing-field-initializers") ADJOIN_IGNORE("-Wmaybe-uninitialized") ADJOIN_IGNORE("-Wextra") \
    ADJOIN_IGNORE("-Wmisleading-indentation") ADJOIN_IGNORE("-Wclass-memaccess") ADJOIN_IGNORE("-Wreorder") \
    ADJOIN_IGNORE("-Wnon-template-friend") ADJOIN_IGNORE("-Winvalid-offsetof") ADJOIN_IGNORE("-Wparentheses") \
    ADJOIN_IGNORE("-Wrange-loop-construct") ADJOIN_IGNORE("-Wvla") ADJOIN_IGNORE("-Wswitch") \
    ADJOIN_IGNORE("-Wreturn-type") ADJOIN_IGNORE("-Wdeprecated-copy") ADJOIN_IGNORE("-Wignored-qualifiers") \
    ADJOIN_IGNORE("-Wtype-limits") ADJOIN_IGNORE("-Wempty-body") ADJOIN_IGNORE("-Wuninitialized") \
    ADJOIN_IGNORE("-Wsubobject-linkage")
#define ADJOIN_END_RETYPED _Pragma("GCC diagnostic pop")
#else
#define ADJOIN_BEGIN_RETYPED
#define ADJOIN_END_RETYPED
#endif
// clang-format on
