// The vector registers that lanes are kept in. With a compiler other than GCC and Clang, or with ADJOIN_NO_VECTORS
// defined, a register is one plain number.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "../hints.hpp"

#if (defined(__GNUC__) && (__GNUC__ >= 9 || defined(__clang__))) && !defined(ADJOIN_NO_VECTORS)
#define ADJOIN_VECTORS 1
#if defined(__AVX512F__)
#define ADJOIN_LANE_COUNT 8
#elif defined(__AVX__)
#define ADJOIN_LANE_COUNT 4
#else
#define ADJOIN_LANE_COUNT 2
#endif
#else
#define ADJOIN_VECTORS 0
#define ADJOIN_LANE_COUNT 1
#endif

#if ADJOIN_LANE_COUNT > 2
#include <immintrin.h>
#elif ADJOIN_VECTORS && defined(__SSE2__)
#include <emmintrin.h>
#endif

// The width is part of each name, so that files built for different processors can be linked together.
#define ADJOIN_JOIN(a, b) a##b
#define ADJOIN_LANES_NAMESPACE(count) ADJOIN_JOIN(lanes_of_, count)
#define ADJOIN_LANES ADJOIN_LANES_NAMESPACE(ADJOIN_LANE_COUNT)

namespace adjoin {
inline namespace ADJOIN_LANES {

/// How many doubles a register holds.
inline constexpr int lane_count = ADJOIN_LANE_COUNT;
/// For loops whose speed is set by chains of dependent operations: a second register runs while the first waits.
inline constexpr int wide = lane_count == 2 || lane_count == 4 ? 2 * lane_count : lane_count;

#if ADJOIN_VECTORS
template <class T, int width>
struct RegisterOf {
    // NOLINTNEXTLINE(modernize-use-using): GCC needs a typedef here.
    typedef T Type __attribute__((vector_size(width * sizeof(T))));
};
#else
template <class T, int width>
struct RegisterOf;
#endif

template <class T>
struct RegisterOf<T, 1> {
    using Type = T;
};

template <class T, int width>
using Register = typename RegisterOf<T, width>::Type;

/// Truth becomes all ones.
template <class To, class From>
ADJOIN_INLINE To convert_register(From from) {
    if constexpr (std::is_same_v<From, bool>)
        return To(0) - static_cast<To>(from);
    else if constexpr (std::is_arithmetic_v<From>)
        return static_cast<To>(from);
#if ADJOIN_VECTORS
    else
        return __builtin_convertvector(from, To);
#endif
}

/// One bit for each element that is all ones.
template <int width>
ADJOIN_INLINE unsigned sign_bits(Register<std::int64_t, width> truths) {
    if constexpr (width == 1) return truths < 0 ? 1 : 0;
#if ADJOIN_LANE_COUNT == 8
    else if constexpr (width == 8)
        return _mm512_test_epi64_mask(reinterpret_cast<__m512i>(truths), reinterpret_cast<__m512i>(truths));
#endif
#if ADJOIN_LANE_COUNT >= 4
    else if constexpr (width == 4)
        return static_cast<unsigned>(_mm256_movemask_pd(reinterpret_cast<__m256d>(truths)));
#endif
#if ADJOIN_VECTORS && defined(__SSE2__)
    else
        return static_cast<unsigned>(_mm_movemask_pd(reinterpret_cast<__m128d>(truths)));
#else
    else
        return (truths[0] < 0 ? 1U : 0U) | (truths[1] < 0 ? 2U : 0U);
#endif
}

/// The last element of `before`, then all but the last of `after`.
template <class T, int... places>
ADJOIN_INLINE T slide_register(T before, [[maybe_unused]] T after, std::integer_sequence<int, places...> /*places*/) {
    [[maybe_unused]] constexpr int width = sizeof...(places);
    if constexpr (std::is_arithmetic_v<T>) return before;
#if defined(__clang__)
    else
        return __builtin_shufflevector(before, after, (width - 1 + places)...);
#elif ADJOIN_VECTORS
    else
        return __builtin_shuffle(before, after, decltype(before < after){(width - 1 + places)...});
#endif
}

}  // namespace ADJOIN_LANES
}  // namespace adjoin
