// What Eigen must know of active numbers to make matrices of them.
#pragma once

#include <Eigen/Core>
#include <complex>

#include "../complex.hpp"

namespace adjoin::active::in_eigen {

template <class T>
struct Traits : Eigen::GenericNumTraits<T> {
    // NOLINTNEXTLINE(performance-enum-size): Eigen compares these with enumerators of its own.
    enum { ReadCost = 2, AddCost = 4, MulCost = 4 };
    static T dummy_precision() { return Eigen::NumTraits<Plain<T>>::dummy_precision(); }
};

/// Eigen's own algorithms skip each entry that equals zero, whatever its derivatives.
template <class Scalar>
bool can_skip(const Scalar& x) {
    return vanishes(Eigen::numext::real(x)) && vanishes(Eigen::numext::imag(x));
}

}  // namespace adjoin::active::in_eigen

namespace Eigen {

// Eigen calls its scalar functions on expressions too, as in `numext::abs2(a / b)`.
template <class Tape, class... Parts>
struct NumTraits<adjoin::active::Node<Tape, Parts...>>
    : NumTraits<typename adjoin::active::Settled<adjoin::active::Node<Tape, Parts...>>::Type> {};

template <class Tape, class... Parts>
struct internal::global_math_functions_filtering_base<adjoin::active::Node<Tape, Parts...>> {
    using type = typename adjoin::active::Settled<adjoin::active::Node<Tape, Parts...>>::Type;
};

// Eigen's complex roots take shortcuts on the imaginary axis.
#define ADJOIN_SCALAR(Kind)                                                                                    \
    template <class P, class Q>                                                                                \
    struct NumTraits<Kind<P, Q>> : adjoin::active::in_eigen::Traits<Kind<P, Q>> {};                            \
    template <class P, class Q, class Operation>                                                               \
    struct ScalarBinaryOpTraits<Kind<P, Q>, adjoin::active::Plain<Kind<P, Q>>, Operation> {                    \
        using ReturnType = Kind<P, Q>;                                                                         \
    };                                                                                                         \
    template <class P, class Q, class Operation>                                                               \
    struct ScalarBinaryOpTraits<adjoin::active::Plain<Kind<P, Q>>, Kind<P, Q>, Operation> {                    \
        using ReturnType = Kind<P, Q>;                                                                         \
    };                                                                                                         \
    template <class P, class Q>                                                                                \
    struct internal::sqrt_impl<std::complex<Kind<P, Q>>> {                                                     \
        static auto run(const std::complex<Kind<P, Q>>& z) { return adjoin::active::sqrt(z); }                 \
    };                                                                                                         \
    template <class P, class Q>                                                                                \
    struct internal::rsqrt_impl<std::complex<Kind<P, Q>>> {                                                    \
        static auto run(const std::complex<Kind<P, Q>>& z) { return Kind<P, Q>(1) / adjoin::active::sqrt(z); } \
    };

ADJOIN_SCALAR(adjoin::active::Active)
ADJOIN_SCALAR(adjoin::active::Dual)
#undef ADJOIN_SCALAR

}  // namespace Eigen
