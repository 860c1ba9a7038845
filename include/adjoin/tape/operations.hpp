// The value and the partials of each operation on active numbers. `r` is the result, and T may be active itself.
#pragma once

#include <cmath>
#include <cstddef>
#include <type_traits>

#include "../math.hpp"
#include "operands.hpp"

namespace adjoin::active {

/// A partial that is known to be 1, and so need not be stored or multiplied by.
struct One {};

namespace operations {
struct Scale;
}

/// A product that is zero if either factor is.
template <class T>
ADJOIN_INLINE T times(const T& a, const T& b) {
    if constexpr (std::is_arithmetic_v<T>) {
        const T product = a * b;
        return ADJOIN_LIKELY(!std::isnan(product)) || (a != 0 && b != 0) ? product : T(0);
    } else {
        return T(operate<operations::Scale>(a, b));
    }
}
template <class T>
ADJOIN_INLINE T times(const T& a, One /*one*/) {
    return a;
}
template <class T>
ADJOIN_INLINE T times(One /*one*/, const T& b) {
    return b;
}
ADJOIN_INLINE One times(One one, One /*other*/) { return one; }

// Each function of one operand, with its derivative.
// clang-format off
#define ADJOIN_UNARY_FUNCTIONS(X) \
    X(sqrt, T(0.5) / r) \
    X(cbrt, 1 / (3 * r * r)) \
    X(exp, r) \
    X(exp2, r * Plain<T>(ln_2)) \
    X(expm1, exp(a)) \
    X(log, 1 / a) \
    X(log2, 1 / (a * Plain<T>(ln_2))) \
    X(log10, 1 / (a * Plain<T>(ln_10))) \
    X(log1p, 1 / (1 + a)) \
    X(sin, cos(a)) \
    X(cos, -sin(a)) \
    X(tan, 1 + r * r) \
    X(asin, 1 / sqrt((1 - a) * (1 + a))) \
    X(acos, -1 / sqrt((1 - a) * (1 + a))) \
    X(atan, 1 / (1 + a * a)) \
    X(sinh, cosh(a)) \
    X(cosh, sinh(a)) \
    X(tanh, (1 - r) * (1 + r)) \
    X(asinh, 1 / hypot(a, T(1))) \
    X(acosh, 1 / (sqrt(a - 1) * sqrt(a + 1))) \
    X(atanh, 1 / ((1 - a) * (1 + a))) \
    X(erf, Plain<T>(erf_slope) * exp(-(a * a))) \
    X(erfc, Plain<T>(-erf_slope) * exp(-(a * a))) \
    X(lgamma, Polygamma::value(a, 0)) \
    X(tgamma, r * Polygamma::value(a, 0)) \
    X(fabs, sign_of(a)) \
    X(floor, 0) \
    X(ceil, 0) \
    X(trunc, 0) \
    X(round, 0) \
    X(rint, 0) \
    X(nearbyint, 0) \
    X(logb, 0)

#define ADJOIN_BINARY_FUNCTIONS(X) \
    X(pow, times<T>(b, pow(a, b - 1)), times<T>(r, log(a))) \
    X(atan2, b / hypot(a, b) / hypot(a, b), -a / hypot(a, b) / hypot(a, b)) \
    X(hypot, times<T>(a, 1 / r), times<T>(b, 1 / r)) \
    X(fmin, r == a, r != a && r == b) \
    X(fmax, r == a, r != a && r == b) \
    X(fdim, r > 0, r > 0 ? -1 : 0) \
    X(fmod, 1, round((r - a) / b)) \
    X(remainder, 1, round((r - a) / b)) \
    X(copysign, sign_of(a) * sign_of(r), 0) \
    X(nextafter, 1, 0)

#define ADJOIN_COMPARISONS(X) \
    X(Less, <) X(AtMost, <=) X(Greater, >) X(AtLeast, >=) X(Equal, ==) X(Unequal, !=)

// Functions of one operand whose result is whole, or a truth value.
#define ADJOIN_TESTS(X) \
    X(isnan) X(isinf) X(isfinite) X(isnormal) X(signbit) X(fpclassify) X(ilogb) X(lround) X(llround) X(lrint) X(llrint)
// clang-format on

namespace operations {

#define ADJOIN_FROM_STD(name, ...) using std::name;
#define ADJOIN_TEST_FROM_STD(name) using std::name;
ADJOIN_UNARY_FUNCTIONS(ADJOIN_FROM_STD)
ADJOIN_BINARY_FUNCTIONS(ADJOIN_FROM_STD)
ADJOIN_TESTS(ADJOIN_TEST_FROM_STD)
using std::fma;
using std::ldexp;
#undef ADJOIN_FROM_STD
#undef ADJOIN_TEST_FROM_STD

inline constexpr long double ln_2 = 0.693147180559945309417232121458176568L;
inline constexpr long double ln_10 = 2.302585092994045684017991454684364208L;
inline constexpr long double erf_slope = 1.128379167095512573896158903121545172L;

template <class T>
ADJOIN_INLINE T sign_of(const T& a) {
    return a > 0 ? T(1) : a < 0 ? T(-1) : T(plain(a));
}

/// A partial that takes long is worked out only for an operand that is active.
struct Cheap {
    static constexpr bool is_cheap = true;
};
struct Costly {
    static constexpr bool is_cheap = false;
};

#define ADJOIN_UNARY_PARTIAL(formula)                                                           \
    template <std::size_t, class T>                                                             \
    ADJOIN_BODY static auto partial([[maybe_unused]] const T& r, [[maybe_unused]] const T& a) { \
        return formula;                                                                         \
    }
#define ADJOIN_BINARY_PARTIALS(first, second)                                                 \
    template <std::size_t operand, class T>                                                   \
    ADJOIN_BODY static auto partial([[maybe_unused]] const T& r, [[maybe_unused]] const T& a, \
                                    [[maybe_unused]] const T& b) {                            \
        if constexpr (operand == 0)                                                           \
            return first;                                                                     \
        else                                                                                  \
            return second;                                                                    \
    }
#define ADJOIN_UNARY_VALUE(formula)             \
    template <class A>                          \
    ADJOIN_BODY static auto value(const A& a) { \
        return formula;                         \
    }
#define ADJOIN_BINARY_VALUE(formula)                        \
    template <class A, class B>                             \
    ADJOIN_BODY static auto value(const A& a, const B& b) { \
        return formula;                                     \
    }

struct Same : Cheap {
    ADJOIN_UNARY_VALUE(a)
    ADJOIN_UNARY_PARTIAL(One())
};
struct Negate : Cheap {
    ADJOIN_UNARY_VALUE(-a)
    ADJOIN_UNARY_PARTIAL(T(-1))
};
struct Add : Cheap {
    ADJOIN_BINARY_VALUE(a + b)
    template <std::size_t, class T>
    ADJOIN_BODY static One partial(const T& /*r*/, const T& /*a*/, const T& /*b*/) {
        return {};
    }
};
struct Subtract : Cheap {
    ADJOIN_BINARY_VALUE(a - b)
    ADJOIN_BINARY_PARTIALS(One(), T(-1))
};
struct Multiply : Cheap {
    ADJOIN_BINARY_VALUE(a* b)
    ADJOIN_BINARY_PARTIALS(b, a)
};
struct Divide : Cheap {
    ADJOIN_BINARY_VALUE(a / b)
    ADJOIN_BINARY_PARTIALS(T(1 / b), T(-times<T>(r, 1 / b)))
};
/// It is differentiated as a product, and not as the branch that it holds.
struct Scale : Cheap {
    ADJOIN_BINARY_VALUE(times<A>(a, b))
    ADJOIN_BINARY_PARTIALS(b, a)
};

/// The second operand is a whole number.
struct Shift : Costly {
    ADJOIN_BINARY_VALUE(ldexp(a, static_cast<int>(plain(b))))
    ADJOIN_BINARY_PARTIALS(T(value(T(1), b)), T(0))
};

/// The derivatives of lgamma. The second operand is the order, less one.
struct Polygamma : Costly {
    template <class A, class B>
    static A value(const A& a, const B& order) {
        if constexpr (is_active_type<A>)
            return A(operate<Polygamma>(a, static_cast<int>(plain(order))));
        else
            return polygamma(static_cast<int>(order), a);
    }
    ADJOIN_BINARY_PARTIALS(value(a, plain(b) + 1), T(0))
};

struct MultiplyAdd : Cheap {
    template <class A, class B, class C>
    ADJOIN_BODY static auto value(const A& a, const B& b, const C& c) {
        return fma(a, b, c);
    }
    template <std::size_t operand, class T>
    ADJOIN_BODY static T partial(const T& /*r*/, const T& a, const T& b, const T& /*c*/) {
        return operand == 0 ? b : operand == 1 ? a : T(1);
    }
};

struct Select : Cheap {
    template <class A, class B>
    ADJOIN_BODY static auto value(int condition, const A& a, const B& b) {
        if constexpr (is_active_type<A> || is_active_type<B>) {
            using Result = typename Deepest<A, B>::Type;
            return condition != 0 ? Result(a) : Result(b);
        } else {
            return condition != 0 ? a : b;
        }
    }
    template <std::size_t operand, class T>
    ADJOIN_BODY static T partial(const T& /*r*/, const T& condition, const T& /*a*/, const T& /*b*/) {
        return T((plain(condition) != 0) == (operand == 1));
    }
};

#define ADJOIN_UNARY(name, derivative)                                  \
    struct Of_##name : Costly {                                         \
        ADJOIN_UNARY_VALUE(name(a)) ADJOIN_UNARY_PARTIAL(T(derivative)) \
    };
#define ADJOIN_BINARY(name, first, second)                                          \
    struct Of_##name : Costly {                                                     \
        ADJOIN_BINARY_VALUE(name(a, b)) ADJOIN_BINARY_PARTIALS(T(first), T(second)) \
    };
#define ADJOIN_COMPARISON(name, sign)              \
    struct name {                                  \
        static constexpr const char* text = #sign; \
        ADJOIN_BINARY_VALUE(a sign b)              \
    };
#define ADJOIN_TEST(name)                          \
    struct Of_##name {                             \
        static constexpr const char* text = #name; \
        ADJOIN_UNARY_VALUE(name(a))                \
    };
ADJOIN_UNARY_FUNCTIONS(ADJOIN_UNARY)
ADJOIN_BINARY_FUNCTIONS(ADJOIN_BINARY)
ADJOIN_COMPARISONS(ADJOIN_COMPARISON)
ADJOIN_TESTS(ADJOIN_TEST)

template <class Integer>
struct Truncate {
    static constexpr const char* text = "conversion to an integer";
    ADJOIN_UNARY_VALUE(static_cast<Integer>(a))
};

struct Quotient {
    static constexpr const char* text = "remquo";
    template <class A, class B>
    static int value(const A& a, const B& b) {
        if constexpr (is_active_type<A> || is_active_type<B>)
            return observe<Quotient>(a, b);
        else
            return quotient_bits<decltype(remainder(a, b))>(a, b);
    }
};

#undef ADJOIN_UNARY
#undef ADJOIN_BINARY
#undef ADJOIN_COMPARISON
#undef ADJOIN_TEST
#undef ADJOIN_UNARY_VALUE
#undef ADJOIN_BINARY_VALUE
#undef ADJOIN_UNARY_PARTIAL
#undef ADJOIN_BINARY_PARTIALS

}  // namespace operations
}  // namespace adjoin::active
