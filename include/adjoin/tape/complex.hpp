// `std::complex` of active numbers. The library's generic functions take shortcuts at zero and on the axes, which
// lose derivatives, so these replace them.
#pragma once

#include <complex>
#include <type_traits>

#include "standard.hpp"

namespace adjoin::active {

template <class T>
struct PartOf {
    using Type = typename Settled<T>::Type;
    static constexpr bool is_complex = false;
};
template <class T>
struct PartOf<std::complex<T>> {
    using Type = T;
    static constexpr bool is_complex = true;
};

/// The complex type in which two operands meet, if one is complex, one is active, and the library has no operator.
template <class A, class B, class First = typename PartOf<A>::Type, class Second = typename PartOf<B>::Type,
          IfActive<First, Second> = 0>
using MixedComplex = std::enable_if_t<(PartOf<A>::is_complex || PartOf<B>::is_complex) &&
                                          !(std::is_same_v<First, Second> && !is_expression<A> && !is_expression<B>),
                                      std::complex<typename Deepest<First, Second>::Type>>;

/// An operand as the library's operators for `Complex` take it.
template <class Complex, class T>
auto operand_of(const T& operand) {
    if constexpr (PartOf<T>::is_complex)
        return Complex(operand.real(), operand.imag());
    else
        return typename Complex::value_type(operand);
}

#define ADJOIN_MIXED(sign)                                                                              \
    template <class A, class B, class Complex = MixedComplex<A, B>>                                     \
    auto operator sign(const A& a, const B& b)->std::conditional_t<sizeof(#sign) == 2, Complex, bool> { \
        return operand_of<Complex>(a) sign operand_of<Complex>(b);                                      \
    }
// clang-format off
ADJOIN_MIXED(+) ADJOIN_MIXED(-) ADJOIN_MIXED(*) ADJOIN_MIXED(/) ADJOIN_MIXED(==) ADJOIN_MIXED(!=)
// clang-format on
#undef ADJOIN_MIXED

    namespace complex_rules {

    template <class T>
    using Complex = std::complex<T>;

    template <class T>
    T abs(const Complex<T>& z) {
        return active::hypot(z.real(), z.imag());
    }
    template <class T>
    T arg(const Complex<T>& z) {
        return active::atan2(z.imag(), z.real());
    }
    template <class T>
    T norm(const Complex<T>& z) {
        return z.real() * z.real() + z.imag() * z.imag();
    }

    template <class T>
    Complex<T> from_polar(const T& length, const T& angle) {
        return {length * active::cos(angle), length * active::sin(angle)};
    }
    template <class T>
    Complex<T> times_i(const Complex<T>& z) {
        return {-z.imag(), z.real()};
    }

    template <class T>
    Complex<T> exp(const Complex<T>& z) {
        return from_polar<T>(active::exp(z.real()), z.imag());
    }
    template <class T>
    Complex<T> log(const Complex<T>& z) {
        return {active::log((abs)(z)), (arg)(z)};
    }
    template <class T>
    Complex<T> log10(const Complex<T>& z) {
        return (log)(z) / T(Plain<T>(operations::ln_10));
    }

    template <class T>
    Complex<T> sqrt(const Complex<T>& z) {
        const bool is_left = z.real() < 0;
        const T larger = active::sqrt(((abs)(z) + select(is_left, -z.real(), z.real())) / 2);
        if (larger == 0) return {larger, z.imag()};
        if (!is_left) return {larger, z.imag() / (2 * larger)};
        const T imaginary = active::copysign(larger, z.imag());
        return {z.imag() / (2 * imaginary), imaginary};
    }

    template <class T>
    Complex<T> sinh(const Complex<T>& z) {
        return {active::sinh(z.real()) * active::cos(z.imag()), active::cosh(z.real()) * active::sin(z.imag())};
    }
    template <class T>
    Complex<T> cosh(const Complex<T>& z) {
        return {active::cosh(z.real()) * active::cos(z.imag()), active::sinh(z.real()) * active::sin(z.imag())};
    }
    template <class T>
    Complex<T> tanh(const Complex<T>& z) {
        const T real = active::tanh(z.real());
        const T imaginary = active::tan(z.imag());
        return Complex<T>(real, imaginary) / Complex<T>(T(1), real * imaginary);
    }
    template <class T>
    Complex<T> sin(const Complex<T>& z) {
        return -times_i((sinh)(times_i(z)));
    }
    template <class T>
    Complex<T> cos(const Complex<T>& z) {
        return (cosh)(times_i(z));
    }
    template <class T>
    Complex<T> tan(const Complex<T>& z) {
        return -times_i((tanh)(times_i(z)));
    }

    template <class T>
    Complex<T> asinh(const Complex<T>& z) {
        // It is odd, and the formula cancels on the left.
        return active::signbit(z.real()) ? -(asinh)(-z) : (log)(z + (sqrt)(z * z + T(1)));
    }
    template <class T>
    Complex<T> acosh(const Complex<T>& z) {
        return (log)(z + (sqrt)(z + T(1)) * (sqrt)(z - T(1)));
    }
    template <class T>
    Complex<T> atanh(const Complex<T>& z) {
        return ((log)(z + T(1)) - (log)(-z + T(1))) / T(2);
    }
    template <class T>
    Complex<T> asin(const Complex<T>& z) {
        return -times_i((asinh)(times_i(z)));
    }
    template <class T>
    Complex<T> acos(const Complex<T>& z) {
        return -(asin)(z) + T(std::acos(Plain<T>(0)));
    }
    template <class T>
    Complex<T> atan(const Complex<T>& z) {
        return -times_i((atanh)(times_i(z)));
    }

    template <class T>
    Complex<T> pow(const Complex<T>& base, const Complex<T>& power) {
        // Products keep the derivative of a whole power at zero.
        constexpr int most_factors = 64;
        if (base != Complex<T>()) return (exp)(power * (log)(base));
        if (power.imag() != 0 || power.real() < 0 || power.real() > most_factors ||
            power.real() != active::floor(power.real()))
            return power.real() > 1 ? Complex<T>() : (exp)(power * (log)(base));
        Complex<T> product(T(1));
        for (int i = 0; i < power.real(); ++i) product *= base;
        return product;
    }

}  // namespace complex_rules

// Naming the active type makes each of these more special than the library's.
#define ADJOIN_FOR_BOTH(X, name) X(name, Active) X(name, Dual)
#define ADJOIN_ONE_OPERAND(name, Kind)             \
    template <class P, class Q>                    \
    auto name(const std::complex<Kind<P, Q>>& z) { \
        return complex_rules::name(z);             \
    }
#define ADJOIN_COMPLEX_FUNCTION(name) ADJOIN_FOR_BOTH(ADJOIN_ONE_OPERAND, name)
// clang-format off
#define ADJOIN_COMPLEX_FUNCTIONS(X) \
    X(abs) X(arg) X(norm) X(exp) X(log) X(log10) X(sqrt) X(sin) X(cos) X(tan) X(sinh) X(cosh) X(tanh) X(asin) X(acos) \
    X(atan) X(asinh) X(acosh) X(atanh)
// clang-format on
ADJOIN_COMPLEX_FUNCTIONS(ADJOIN_COMPLEX_FUNCTION)

#define ADJOIN_TWO_OPERANDS(name, Kind)                                                     \
    template <class P, class Q>                                                             \
    auto pow(const std::complex<Kind<P, Q>>& base, const std::complex<Kind<P, Q>>& power) { \
        return complex_rules::pow(base, power);                                             \
    }                                                                                       \
    template <class P, class Q>                                                             \
    auto pow(const std::complex<Kind<P, Q>>& base, const Kind<P, Q>& power) {               \
        return complex_rules::pow(base, std::complex<Kind<P, Q>>(power));                   \
    }                                                                                       \
    template <class P, class Q>                                                             \
    auto pow(const Kind<P, Q>& base, const std::complex<Kind<P, Q>>& power) {               \
        return complex_rules::pow(std::complex<Kind<P, Q>>(base), power);                   \
    }                                                                                       \
    template <class P, class Q>                                                             \
    auto pow(const std::complex<Kind<P, Q>>& base, int power) {                             \
        return pow(base, Kind<P, Q>(power));                                                \
    }                                                                                       \
    template <class P, class Q>                                                             \
    auto pow(const std::complex<Kind<P, Q>>& base, const double& power) {                   \
        return pow(base, Kind<P, Q>(power));                                                \
    }                                                                                       \
    template <class P, class Q>                                                             \
    auto polar(const Kind<P, Q>& length, const Kind<P, Q>& angle) {                         \
        return complex_rules::from_polar(length, angle);                                    \
    }
ADJOIN_FOR_BOTH(ADJOIN_TWO_OPERANDS, pow)

}  // namespace adjoin::active

namespace std {
// NOLINTBEGIN(misc-unused-using-decls)
#define ADJOIN_OFFER(name) using adjoin::active::name;
ADJOIN_COMPLEX_FUNCTIONS(ADJOIN_OFFER)
ADJOIN_OFFER(pow)
ADJOIN_OFFER(polar)
// NOLINTEND(misc-unused-using-decls)
}  // namespace std

#undef ADJOIN_OFFER
#undef ADJOIN_FOR_BOTH
#undef ADJOIN_ONE_OPERAND
#undef ADJOIN_TWO_OPERANDS
#undef ADJOIN_COMPLEX_FUNCTION
#undef ADJOIN_COMPLEX_FUNCTIONS
