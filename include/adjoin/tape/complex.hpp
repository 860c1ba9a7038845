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

#define ADJOIN_MIXED(sign, Result)                                  \
    template <class A, class B, class Complex = MixedComplex<A, B>> \
    Result operator sign(const A& a, const B& b) {                  \
        return operand_of<Complex>(a) sign operand_of<Complex>(b);  \
    }
ADJOIN_MIXED(+, Complex)
ADJOIN_MIXED(-, Complex)
ADJOIN_MIXED(*, Complex)
ADJOIN_MIXED(/, Complex)
ADJOIN_MIXED(==, bool)
ADJOIN_MIXED(!=, bool)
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

// These are Kahan's forms, which do not cancel near zero, and keep to the side of a cut that a zero's sign chooses.
template <class T>
Complex<T> asin(const Complex<T>& z) {
    const Complex<T> a = (sqrt)(-z + T(1));
    const Complex<T> b = (sqrt)(z + T(1));
    return {active::atan2(z.real(), a.real() * b.real() - a.imag() * b.imag()),
            active::asinh(a.real() * b.imag() - a.imag() * b.real())};
}
template <class T>
Complex<T> acos(const Complex<T>& z) {
    const Complex<T> a = (sqrt)(-z + T(1));
    const Complex<T> b = (sqrt)(z + T(1));
    return {2 * active::atan2(a.real(), b.real()), active::asinh(a.imag() * b.real() - a.real() * b.imag())};
}
template <class T>
Complex<T> acosh(const Complex<T>& z) {
    const Complex<T> a = (sqrt)(z - T(1));
    const Complex<T> b = (sqrt)(z + T(1));
    return {active::asinh(a.real() * b.real() + a.imag() * b.imag()), 2 * active::atan2(a.imag(), b.real())};
}
template <class T>
Complex<T> asinh(const Complex<T>& z) {
    return -times_i((asin)(times_i(z)));
}
template <class T>
Complex<T> atanh(const Complex<T>& z) {
    const T x = z.real();
    const T y = z.imag();
    if (x < 0) return -(atanh)(-z);
    return {active::log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4,
            active::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}
template <class T>
Complex<T> atan(const Complex<T>& z) {
    return -times_i((atanh)(times_i(z)));
}

template <class T>
Complex<T> whole_power(Complex<T> base, int power) {
    Complex<T> product(T(1));
    for (int rest = power; rest != 0; rest /= 2) {
        if (rest % 2 != 0) product *= base;
        if (rest / 2 != 0) base = base * base;
    }
    return power < 0 ? T(1) / product : product;
}

template <class T>
Complex<T> pow(const Complex<T>& base, const Complex<T>& power) {
    // Products keep the derivative of a whole power at zero.
    constexpr int most_factors = 64;
    if (base != Complex<T>()) return (exp)(power * (log)(base));
    if (power.imag() != 0 || power.real() < 0 || power.real() > most_factors ||
        power.real() != active::floor(power.real()))
        return power.real() > 1 ? Complex<T>() : (exp)(power * (log)(base));
    return whole_power(base, static_cast<int>(power.real()));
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
        return complex_rules::whole_power(base, power);                                     \
    }                                                                                       \
    template <class P, class Q>                                                             \
    auto polar(const Kind<P, Q>& length, const Kind<P, Q>& angle) {                         \
        return complex_rules::from_polar(length, angle);                                    \
    }
ADJOIN_FOR_BOTH(ADJOIN_TWO_OPERANDS, pow)

// The library takes a real number for a complex one only if it is built in. Eigen has some of these names
// too, so argument-dependent lookup must not find them, as it would in `std` for an expression.
namespace on_the_real_axis {

template <class A>
using IfVariable = std::enable_if_t<is_active_type<A> && !is_expression<A>, int>;

template <class A, IfVariable<A> = 0>
A real(const A& a) {
    return a;
}
template <class A, IfVariable<A> = 0>
A imag(const A& /*a*/) {
    return 0;
}
template <class A, IfActive<A> = 0>
typename Settled<A>::Type norm(const A& a) {
    return a * a;
}
template <class A, IfActive<A> = 0>
typename Settled<A>::Type arg(const A& a) {
    return std::arg(Plain<A>(signbit(a) ? -1 : 1));
}
template <class A, IfVariable<A> = 0>
std::complex<A> conj(const A& a) {
    return {a, -Plain<A>(0)};
}

}  // namespace on_the_real_axis

template <class A, class B, class Complex = MixedComplex<A, B>>
Complex pow(const A& base, const B& power) {
    return complex_rules::pow(Complex(operand_of<Complex>(base)), Complex(operand_of<Complex>(power)));
}

template <class A, class B, IfActive<A, B> = 0, class Part = IfMixed<A, B>>
std::complex<Part> polar(const A& length, const B& angle) {
    return complex_rules::from_polar<Part>(length, angle);
}
template <class Tape, class... Parts, class Part = typename Settled<Node<Tape, Parts...>>::Type>
std::complex<Part> polar(const Node<Tape, Parts...>& length, const Node<Tape, Parts...>& angle) {
    return complex_rules::from_polar<Part>(length, angle);
}

}  // namespace adjoin::active

namespace std {
// NOLINTBEGIN(misc-unused-using-decls)
#define ADJOIN_OFFER(name) using adjoin::active::name;
ADJOIN_COMPLEX_FUNCTIONS(ADJOIN_OFFER)
ADJOIN_OFFER(pow)
ADJOIN_OFFER(polar)
using adjoin::active::on_the_real_axis::arg;
using adjoin::active::on_the_real_axis::conj;
using adjoin::active::on_the_real_axis::imag;
using adjoin::active::on_the_real_axis::norm;
using adjoin::active::on_the_real_axis::real;
// NOLINTEND(misc-unused-using-decls)

// In this version, merely considering the library's `pow` is an error unless its operands are built in.
#if defined(_LIBCPP_VERSION) && _LIBCPP_VERSION / 10000 == 19
#define ADJOIN_NEITHER(First, Second)             \
    template <class P, class Q, class R, class S> \
    class __promote<adjoin::active::First<P, Q>, adjoin::active::Second<R, S>> {};
#define ADJOIN_NO_PROMOTION(name, Kind)                    \
    template <class P, class Q, class Other>               \
    class __promote<adjoin::active::Kind<P, Q>, Other> {}; \
    template <class P, class Q, class Other>               \
    class __promote<Other, adjoin::active::Kind<P, Q>> {}; \
    ADJOIN_NEITHER(Kind, Active) ADJOIN_NEITHER(Kind, Dual)
ADJOIN_FOR_BOTH(ADJOIN_NO_PROMOTION, pow)
#undef ADJOIN_NEITHER
#undef ADJOIN_NO_PROMOTION
#endif
}  // namespace std

#undef ADJOIN_OFFER
#undef ADJOIN_FOR_BOTH
#undef ADJOIN_ONE_OPERAND
#undef ADJOIN_TWO_OPERANDS
#undef ADJOIN_COMPLEX_FUNCTION
#undef ADJOIN_COMPLEX_FUNCTIONS
