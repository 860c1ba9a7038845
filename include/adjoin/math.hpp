// The scalar functions that derivatives use beyond <cmath>.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

namespace adjoin {

template <class T>
using IfReal = std::enable_if_t<std::is_floating_point_v<T>, T>;

/// The product of an adjoint and a partial. Zero beats infinity and NaN: a value that does not matter
/// must not spoil the derivative.
template <class T>
inline IfReal<T> scale(T adjoint, T partial) {
    const T product = adjoint * partial;
    return adjoint == 0 || partial == 0 ? T(0) : product;
}

/// -1, 0 or 1; NaN stays NaN.
template <class T>
inline IfReal<T> sign(T x) {
    return x > 0 ? T(1) : x < 0 ? T(-1) : x;
}

/// `x` times two to a whole power.
template <class T>
inline IfReal<T> shift(T x, T power) {
    constexpr T beyond_any_exponent = 100000;
    return std::ldexp(x, static_cast<int>(std::fmax(-beyond_any_exponent, std::fmin(power, beyond_any_exponent))));
}

/// The exponent that frexp gives.
template <class T>
inline int exponent_of(T x) {
    int exponent = 0;
    std::frexp(x, &exponent);
    return exponent;
}

template <class Unsigned>
inline int leading_zeros(Unsigned bits) {
    int count = std::numeric_limits<Unsigned>::digits;
    for (; bits != 0; bits >>= 1U) --count;
    return count;
}

template <class Unsigned>
inline int count_ones(Unsigned bits) {
    int count = 0;
    for (; bits != 0; bits &= bits - 1) ++count;
    return count;
}

template <class Unsigned>
inline int trailing_zeros(Unsigned bits) {
    return count_ones(static_cast<Unsigned>(~bits & (bits - 1)));
}

/// The quotient that remquo gives.
template <class T>
inline int quotient_bits(T x, T y) {
    int quotient = 0;
    std::remquo(x, y, &quotient);
    return quotient;
}

/// The derivative of lgamma.
template <class T>
inline IfReal<T> digamma(T argument) {
    constexpr long double pi = 3.141592653589793238462643383279502884L;
    long double x = argument;
    long double result = 0;
    if (x <= 0) {
        if (x == std::floor(x)) return std::numeric_limits<T>::quiet_NaN();
        result = -pi / std::tan(pi * (x - std::round(x)));
        x = 1 - x;
    }
    // The recurrence moves x to where the asymptotic series is exact to rounding.
    while (x < 20) {
        result -= 1 / x;
        x += 1;
    }
    const long double r = 1 / (x * x);
    const long double series =
        r *
        (1 / 12.0L - r * (1 / 120.0L - r * (1 / 252.0L - r * (1 / 240.0L - r * (1 / 132.0L - r * 691 / 32760.0L)))));
    return static_cast<T>(result + std::log(x) - 1 / (2 * x) - series);
}

}  // namespace adjoin
