// The functions of <cmath> for lanes. With glibc on x86-64 the common ones come from its vector
// library, libmvec, which -lm links by itself. Otherwise, or with ADJOIN_NO_LIBMVEC defined, each lane
// calls the scalar function.
#pragma once

#include <cmath>

#include "../math.hpp"
#include "values.hpp"

#if defined(__GLIBC__) && defined(__x86_64__) && ADJOIN_VECTORS && !defined(ADJOIN_NO_LIBMVEC)
#define ADJOIN_LIBMVEC_MINOR __GLIBC_MINOR__
#else
#define ADJOIN_LIBMVEC_MINOR 0
#endif

// The x86-64 vector function ABI names a function by instruction set and width.
#if ADJOIN_LANE_COUNT == 8
#define ADJOIN_VECTOR_ABI "_ZGVeN8v_"
#elif ADJOIN_LANE_COUNT == 4 && defined(__AVX2__)
#define ADJOIN_VECTOR_ABI "_ZGVdN4v_"
#elif ADJOIN_LANE_COUNT == 4
#define ADJOIN_VECTOR_ABI "_ZGVcN4v_"
#else
#define ADJOIN_VECTOR_ABI "_ZGVbN2v_"
#endif

namespace adjoin {
inline namespace ADJOIN_LANES {

template <class T>
inline Lanes<T> scale(Lanes<T> adjoint, Lanes<T> partial) {
#if ADJOIN_LANE_COUNT == 8
    // Compilers do not find the chain of mask registers by themselves.
    if constexpr (std::is_same_v<T, double>) {
        const __mmask8 matters = _mm512_cmp_pd_mask(adjoint.raw, Register<T>{}, _CMP_NEQ_UQ);
        const __mmask8 both = _mm512_mask_cmp_pd_mask(matters, partial.raw, Register<T>{}, _CMP_NEQ_UQ);
        return Lanes<T>::from(_mm512_maskz_mul_pd(both, adjoint.raw, partial.raw));
    }
#endif
    const Register<T> product = adjoint.raw * partial.raw;
    return Lanes<T>::from(((adjoint.raw != 0) & (partial.raw != 0)) ? product : Register<T>{});
}

template <class T>
inline Lanes<T> sign(Lanes<T> x) {
    return select(x > T(0), Lanes<T>(1), select(x < T(0), Lanes<T>(-1), x));
}

template <class T>
inline Lanes<T> digamma(Lanes<T> x) {
    return Lanes<T>::generate([&](int lane) { return adjoin::digamma(x[lane]); });
}

template <class T>
inline Lanes<T> shift(Lanes<T> x, Lanes<T> power) {
    return Lanes<T>::generate([&](int lane) { return adjoin::shift(x[lane], power[lane]); });
}

#define ADJOIN_EACH_LANE(name)                                                                  \
    template <class T, class... More>                                                           \
    inline Lanes<T> name(Lanes<T> x, More... more) {                                            \
        return Lanes<T>::generate([&](int lane) { return std::name(x[lane], more[lane]...); }); \
    }

// A float is computed as a double, which is at least as exact.
#define ADJOIN_FROM_LIBMVEC(name)                                                                     \
    Register<double> libmvec_##name(Register<double>) noexcept __asm__(ADJOIN_VECTOR_ABI #name)       \
        __attribute__((const));                                                                       \
    inline Lanes<double> name(Lanes<double> x) { return Lanes<double>::from(libmvec_##name(x.raw)); } \
    inline Lanes<float> name(Lanes<float> x) { return convert<float>(name(convert<double>(x))); }

// clang-format off
ADJOIN_EACH_LANE(sqrt) ADJOIN_EACH_LANE(cbrt) ADJOIN_EACH_LANE(exp) ADJOIN_EACH_LANE(exp2) ADJOIN_EACH_LANE(expm1)
ADJOIN_EACH_LANE(log) ADJOIN_EACH_LANE(log2) ADJOIN_EACH_LANE(log10) ADJOIN_EACH_LANE(log1p) ADJOIN_EACH_LANE(sin)
ADJOIN_EACH_LANE(cos) ADJOIN_EACH_LANE(tan) ADJOIN_EACH_LANE(asin) ADJOIN_EACH_LANE(acos) ADJOIN_EACH_LANE(atan)
ADJOIN_EACH_LANE(sinh) ADJOIN_EACH_LANE(cosh) ADJOIN_EACH_LANE(tanh) ADJOIN_EACH_LANE(asinh) ADJOIN_EACH_LANE(acosh)
ADJOIN_EACH_LANE(atanh) ADJOIN_EACH_LANE(erf) ADJOIN_EACH_LANE(erfc) ADJOIN_EACH_LANE(lgamma) ADJOIN_EACH_LANE(tgamma)
ADJOIN_EACH_LANE(fabs) ADJOIN_EACH_LANE(floor) ADJOIN_EACH_LANE(ceil) ADJOIN_EACH_LANE(trunc) ADJOIN_EACH_LANE(round)
ADJOIN_EACH_LANE(rint) ADJOIN_EACH_LANE(nearbyint) ADJOIN_EACH_LANE(logb) ADJOIN_EACH_LANE(pow) ADJOIN_EACH_LANE(atan2)
ADJOIN_EACH_LANE(hypot) ADJOIN_EACH_LANE(fmin) ADJOIN_EACH_LANE(fmax) ADJOIN_EACH_LANE(fdim) ADJOIN_EACH_LANE(fmod)
ADJOIN_EACH_LANE(remainder) ADJOIN_EACH_LANE(copysign) ADJOIN_EACH_LANE(nextafter) ADJOIN_EACH_LANE(fma)

#if ADJOIN_LIBMVEC_MINOR >= 22
ADJOIN_FROM_LIBMVEC(exp) ADJOIN_FROM_LIBMVEC(log) ADJOIN_FROM_LIBMVEC(sin) ADJOIN_FROM_LIBMVEC(cos)
#endif
#if ADJOIN_LIBMVEC_MINOR >= 35
ADJOIN_FROM_LIBMVEC(tanh) ADJOIN_FROM_LIBMVEC(log1p) ADJOIN_FROM_LIBMVEC(expm1) ADJOIN_FROM_LIBMVEC(erf)
ADJOIN_FROM_LIBMVEC(erfc) ADJOIN_FROM_LIBMVEC(atan)
#endif
// clang-format on

#undef ADJOIN_EACH_LANE
#undef ADJOIN_FROM_LIBMVEC

}  // namespace ADJOIN_LANES
}  // namespace adjoin
