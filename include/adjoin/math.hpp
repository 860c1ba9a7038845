// The scalar functions that derivatives use beyond <cmath>.
#pragma once

#include <cmath>
#include <initializer_list>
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

/// The derivative of digamma of the given order.
template <class T>
inline IfReal<T> polygamma(int order, T argument) {
    if (order == 0) return digamma(argument);
    long double x = argument;
    // The recurrence below would take too long from far on the left.
    if (std::isnan(x) || x < -1e7L || (x <= 0 && x == std::floor(x))) return std::numeric_limits<T>::quiet_NaN();
    // It is a multiple of Hurwitz's zeta function: a sum up to where Euler and Maclaurin give the tail.
    const long double power = order + 1;
    long double sum = 0;
    while (x < 30 + power) sum += std::pow(x++, -power);
    sum += std::pow(x, 1 - power) / order + std::pow(x, -power) / 2;
    long double factor = power * std::pow(x, -power - 1);
    long double next = power + 1;
    for (const long double bernoulli :
         {1 / 12.0L, -1 / 720.0L, 1 / 30240.0L, -1 / 1209600.0L, 1 / 47900160.0L, -691 / 1307674368000.0L}) {
        sum += bernoulli * factor;
        factor *= next * (next + 1) / (x * x);
        next += 2;
    }
    return static_cast<T>((order % 2 == 1 ? 1 : -1) * std::tgamma(power) * sum);
}

}  // namespace adjoin
