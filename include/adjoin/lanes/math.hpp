// The functions of <cmath> for lanes. With glibc on x86-64 the common ones come from its vector
// library, libmvec, which -lm links by itself. Otherwise, or with ADJOIN_NO_LIBMVEC defined, each lane
// calls the scalar function.
#pragma once

#include <cmath>
#include <limits>

#include "../math.hpp"
#include "values.hpp"

#if defined(__GLIBC__) && defined(__x86_64__) && ADJOIN_VECTORS && !defined(ADJOIN_NO_LIBMVEC)
#define ADJOIN_LIBMVEC_MINOR __GLIBC_MINOR__
#else
#define ADJOIN_LIBMVEC_MINOR 0
#endif

// The x86-64 vector function ABI names a function by instruction set and width.
#if ADJOIN_LANE_COUNT == 8
#define ADJOIN_VECTOR_ABI "_ZGVeN8"
#elif ADJOIN_LANE_COUNT == 4 && defined(__AVX2__)
#define ADJOIN_VECTOR_ABI "_ZGVdN4"
#elif ADJOIN_LANE_COUNT == 4
#define ADJOIN_VECTOR_ABI "_ZGVcN4"
#else
#define ADJOIN_VECTOR_ABI "_ZGVbN2"
#endif

namespace adjoin {
inline namespace ADJOIN_LANES {

template <class T, int N>
ADJOIN_INLINE Lanes<T, N> scale(Lanes<T, N> adjoint, Lanes<T, N> partial) {
    using Part = typename Lanes<T, N>::Part;
    return Lanes<T, N>::from_parts([&](int part) ADJOIN_BODY -> Part {
        const Part a = adjoint.raw[part];
        const Part b = partial.raw[part];
#if ADJOIN_LANE_COUNT == 8
        // Compilers do not find the chain of mask registers by themselves.
        if constexpr (sizeof(Part) == sizeof(__m512d))
            return _mm512_maskz_mul_pd(
                _mm512_mask_cmp_pd_mask(_mm512_cmp_pd_mask(a, Part{}, _CMP_NEQ_UQ), b, Part{}, _CMP_NEQ_UQ), a, b);
#endif
        const Part product = a * b;
        return ((a != 0) & (b != 0)) ? product : Part{};
    });
}

template <class T, int N>
ADJOIN_INLINE Lanes<T, N> sign(Lanes<T, N> x) {
    return select(x > T(0), Lanes<T, N>(1), select(x < T(0), Lanes<T, N>(-1), x));
}

template <class T, int N>
inline Lanes<T, N> polygamma(Lanes<T, N> order, Lanes<T, N> x) {
    return Lanes<T, N>::generate([&](int lane) { return adjoin::polygamma(static_cast<int>(order[lane]), x[lane]); });
}

template <class T, int N>
inline Lanes<T, N> digamma(Lanes<T, N> x) {
    return Lanes<T, N>::generate([&](int lane) { return adjoin::digamma(x[lane]); });
}

template <class T, int N>
inline Lanes<T, N> shift(Lanes<T, N> x, Lanes<T, N> power) {
    return Lanes<T, N>::generate([&](int lane) { return adjoin::shift(x[lane], power[lane]); });
}

template <class T, int N>
ADJOIN_INLINE Lanes<T, N> fabs(Lanes<T, N> x) {
    // Subtracting from zero also turns -0.0 into 0.0.
    return select(x <= T(0), T(0) - x, x);
}

// NOLINTBEGIN(misc-redundant-expression): they test for NaN.
template <class T, int N>
ADJOIN_INLINE Lanes<T, N> fmin(Lanes<T, N> a, Lanes<T, N> b) {
    return select((b < a) | (a != a), b, a);
}

template <class T, int N>
ADJOIN_INLINE Lanes<T, N> fmax(Lanes<T, N> a, Lanes<T, N> b) {
    return select((b > a) | (a != a), b, a);
}
// NOLINTEND(misc-redundant-expression)

#define ADJOIN_EACH_LANE(name)                                                                     \
    template <class T, int N, class... More>                                                       \
    inline Lanes<T, N> name(Lanes<T, N> x, More... more) {                                         \
        return Lanes<T, N>::generate([&](int lane) { return std::name(x[lane], more[lane]...); }); \
    }

// `vector_##name` takes whole registers of doubles. A float is computed as a double, which is at least as exact.
#define ADJOIN_EACH_REGISTER(name)                                                                                     \
    template <class T, int N, class... More>                                                                           \
    ADJOIN_INLINE Lanes<T, N> name(Lanes<T, N> x, More... more) {                                                      \
        if constexpr (N < lane_count)                                                                                  \
            return Lanes<T, N>::generate([&](int lane) { return std::name(x[lane], more[lane]...); });                 \
        else if constexpr (std::is_same_v<T, float>)                                                                   \
            return convert<float>(name(convert<double>(x), convert<double>(more)...));                                 \
        else                                                                                                           \
            return Lanes<T, N>::from_parts([&](int part)                                                               \
                                               ADJOIN_BODY { return vector_##name(x.raw[part], more.raw[part]...); }); \
    }

using Doubles = Register<double, lane_count>;

#define ADJOIN_FROM_LIBMVEC(name, signature, ...)                                                                  \
    Doubles vector_##name(__VA_ARGS__) noexcept __asm__(ADJOIN_VECTOR_ABI signature #name) __attribute__((const)); \
    ADJOIN_EACH_REGISTER(name)
#define ADJOIN_UNARY(name) ADJOIN_FROM_LIBMVEC(name, "v_", Doubles)
#define ADJOIN_BINARY(name) ADJOIN_FROM_LIBMVEC(name, "vv_", Doubles, Doubles)

#if ADJOIN_VECTORS && defined(__SSE2__)
ADJOIN_INLINE Doubles vector_sqrt(Doubles x) {
#if ADJOIN_LANE_COUNT == 8
    return _mm512_maskz_sqrt_pd(0xFF, x);
#elif ADJOIN_LANE_COUNT == 4
    return _mm256_sqrt_pd(x);
#else
    return _mm_sqrt_pd(x);
#endif
}
ADJOIN_EACH_REGISTER(sqrt)
#else
ADJOIN_EACH_LANE(sqrt)
#endif

// clang-format off
ADJOIN_EACH_LANE(lgamma) ADJOIN_EACH_LANE(tgamma) ADJOIN_EACH_LANE(floor) ADJOIN_EACH_LANE(ceil) ADJOIN_EACH_LANE(trunc)
ADJOIN_EACH_LANE(round) ADJOIN_EACH_LANE(rint) ADJOIN_EACH_LANE(nearbyint) ADJOIN_EACH_LANE(logb) ADJOIN_EACH_LANE(fdim)
ADJOIN_EACH_LANE(fmod) ADJOIN_EACH_LANE(remainder) ADJOIN_EACH_LANE(copysign) ADJOIN_EACH_LANE(nextafter)
ADJOIN_EACH_LANE(fma)

#define ADJOIN_SINCE_22(unary, binary) unary(exp) unary(log) unary(sin) unary(cos) binary(pow)
#define ADJOIN_SINCE_35(unary, binary) \
    unary(cbrt) unary(exp2) unary(expm1) unary(log2) unary(log10) unary(log1p) unary(tan) unary(asin) unary(acos) \
    unary(atan) unary(sinh) unary(cosh) unary(asinh) unary(acosh) unary(atanh) unary(erf) unary(erfc) \
    binary(atan2) binary(hypot)

#if ADJOIN_LIBMVEC_MINOR >= 22
ADJOIN_SINCE_22(ADJOIN_UNARY, ADJOIN_BINARY)
#else
ADJOIN_SINCE_22(ADJOIN_EACH_LANE, ADJOIN_EACH_LANE)
#endif
#if ADJOIN_LIBMVEC_MINOR >= 35
ADJOIN_SINCE_35(ADJOIN_UNARY, ADJOIN_BINARY)
#else
ADJOIN_SINCE_35(ADJOIN_EACH_LANE, ADJOIN_EACH_LANE)
#endif
    // clang-format on

    /// By `exp`, and near zero by Lambert's continued fraction. That is twice as fast as libmvec's.
    template <class T, int N>
    ADJOIN_INLINE Lanes<T, N> tanh(Lanes<T, N> x) {
    if constexpr (std::is_same_v<T, float>) {
        return convert<float>(tanh(convert<double>(x)));
    } else {
        const Lanes<T, N> size = fabs(x);
        const Lanes<T, N> grown = exp(2.0 * select(size > 20.0, Lanes<T, N>(20), size));
        const Lanes<T, N> square = x * x;
        const auto is_small = size < 0.6;
        const Lanes<T, N> above = x * (2027025.0 + square * (270270.0 + square * (6930.0 + square * 36.0)));
        const Lanes<T, N> below = 2027025.0 + square * (945945.0 + square * (51975.0 + square * (630.0 + square)));
        return select(is_small, above, select(x < 0.0, 1.0 - grown, grown - 1.0)) /
               select(is_small, below, grown + 1.0);
    }
}

#undef ADJOIN_EACH_LANE
#undef ADJOIN_EACH_REGISTER
#undef ADJOIN_FROM_LIBMVEC
#undef ADJOIN_UNARY
#undef ADJOIN_BINARY
#undef ADJOIN_SINCE_22
#undef ADJOIN_SINCE_35

}  // namespace ADJOIN_LANES
}  // namespace adjoin
