// Lanes<T> holds one T for each of several iterations. GCC and Clang keep it in a vector register; with
// other compilers, or with ADJOIN_NO_VECTORS defined, there is one lane and it is a plain T.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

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
#endif

// The width is part of each name, so that files built for different processors can be linked together.
#define ADJOIN_JOIN(a, b) a##b
#define ADJOIN_LANES_NAMESPACE(count) ADJOIN_JOIN(lanes_of_, count)
#define ADJOIN_LANES ADJOIN_LANES_NAMESPACE(ADJOIN_LANE_COUNT)

namespace adjoin {
inline namespace ADJOIN_LANES {

inline constexpr int lane_count = ADJOIN_LANE_COUNT;

template <class T>
class Lanes;
using Mask = Lanes<bool>;

/// How a lane is stored: truth as all ones or all zeros, and a pointer as its address.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, std::int64_t,
                                  std::conditional_t<std::is_pointer_v<T>, std::uintptr_t, T>>;

#if ADJOIN_VECTORS
template <class T>
struct RegisterOf {
    // NOLINTNEXTLINE(modernize-use-using): GCC needs a typedef here.
    typedef T Type __attribute__((vector_size(lane_count * sizeof(T))));
};
template <class T>
using Register = typename RegisterOf<Stored<T>>::Type;

template <class To, class From>
inline To convert_register(From from) {
    return __builtin_convertvector(from, To);
}
#else
template <class T>
using Register = Stored<T>;

template <class To, class From>
inline To convert_register(From from) {
    return std::is_same_v<From, bool> ? To(0) - static_cast<To>(from) : static_cast<To>(from);
}
#endif

template <class T>
class Lanes {
public:
    Register<T> raw;

    Lanes() = default;
    /// The same value in every lane. It is implicit, so that scalars mix with lanes in formulas.
    Lanes(T value) {  // NOLINT(google-explicit-constructor)
        // Subtracting zero copies every number exactly, -0.0 included.
        raw = encode(value) - Register<T>{};
    }

    static Lanes from(Register<T> values) {
        Lanes lanes;
        lanes.raw = values;
        return lanes;
    }

    /// Lanes made one at a time by `make(lane)`.
    template <class Make>
    static Lanes generate(const Make& make) {
        return generate(make, std::make_integer_sequence<int, lane_count>());
    }

    T operator[]([[maybe_unused]] int lane) const {
#if ADJOIN_VECTORS
        const Stored<T> value = raw[lane];
#else
        const Stored<T> value = raw;
#endif
        if constexpr (std::is_pointer_v<T>)
            return reinterpret_cast<T>(value);  // NOLINT(performance-no-int-to-ptr)
        else
            return static_cast<T>(value);
    }

#define ADJOIN_ARITHMETIC(op)                                                   \
    friend Lanes operator op(Lanes a, Lanes b) { return from(a.raw op b.raw); } \
    Lanes& operator op##=(Lanes b) { return *this = *this op b; }
    ADJOIN_ARITHMETIC(+)
    ADJOIN_ARITHMETIC(-)
    ADJOIN_ARITHMETIC(*)
    ADJOIN_ARITHMETIC(/)
    ADJOIN_ARITHMETIC(%)
    ADJOIN_ARITHMETIC(&)
    ADJOIN_ARITHMETIC(|)
    ADJOIN_ARITHMETIC(^)
    ADJOIN_ARITHMETIC(<<)
    ADJOIN_ARITHMETIC(>>)
#undef ADJOIN_ARITHMETIC

#define ADJOIN_COMPARISON(op) \
    friend auto operator op(Lanes a, Lanes b) { return a.mask_from(a.raw op b.raw); }
    ADJOIN_COMPARISON(<)
    ADJOIN_COMPARISON(<=)
    ADJOIN_COMPARISON(>)
    ADJOIN_COMPARISON(>=)
    ADJOIN_COMPARISON(==)
    ADJOIN_COMPARISON(!=)
#undef ADJOIN_COMPARISON

    Lanes operator-() const { return from(-raw); }
    Lanes operator!() const { return from(~raw); }

private:
    static Stored<T> encode(T value) {
        if constexpr (std::is_pointer_v<T>)
            return reinterpret_cast<std::uintptr_t>(value);
        else if constexpr (std::is_same_v<T, bool>)
            return value ? -1 : 0;
        else
            return value;
    }

    template <class Make, int... lanes>
    static Lanes generate(const Make& make, std::integer_sequence<int, lanes...> /*lanes*/) {
        return from(Register<T>{encode(make(lanes))...});
    }

    template <class Truths, class Bool = bool>
    static Lanes<Bool> mask_from(Truths truths) {
        return Lanes<Bool>::from(convert_register<Register<Bool>>(truths));
    }
};

template <class T>
inline Lanes<T> splat(T value) {
    return Lanes<T>(value);
}

template <class T>
inline Lanes<T*> splat(const T* value) {
    return Lanes<T*>(const_cast<T*>(value));
}

template <class T>
inline Lanes<T*> splat(T* value) {
    return Lanes<T*>(value);
}

/// `a` in the lanes of the mask and `b` in the others. Neither is looked at where it is not chosen.
template <class T>
inline Lanes<T> select(Mask mask, Lanes<T> a, Lanes<T> b) {
    using Fitting = std::conditional_t<sizeof(Stored<T>) == 8, std::int64_t, std::int32_t>;
    return Lanes<T>::from(convert_register<Register<Fitting>>(mask.raw) != 0 ? a.raw : b.raw);
}

template <class To, class From>
inline Lanes<To> convert(Lanes<From> from) {
    if constexpr (std::is_same_v<To, bool>)
        return from != From(0);
    else if constexpr (std::is_same_v<From, bool>)
        return select(from, Lanes<To>(1), Lanes<To>(0));
    else
        return Lanes<To>::from(convert_register<Register<To>>(from.raw));
}

/// One bit for each lane of the mask.
inline unsigned bits_of(Mask mask) {
#if ADJOIN_LANE_COUNT == 8
    return _mm512_test_epi64_mask(reinterpret_cast<__m512i>(mask.raw), reinterpret_cast<__m512i>(mask.raw));
#elif ADJOIN_LANE_COUNT == 4
    return static_cast<unsigned>(_mm256_movemask_pd(reinterpret_cast<__m256d>(mask.raw)));
#else
    unsigned bits = 0;
    for (int lane = 0; lane < lane_count; ++lane) bits |= (mask[lane] ? 1U : 0U) << lane;
    return bits;
#endif
}

inline bool any(Mask mask) { return bits_of(mask) != 0; }
inline bool all(Mask mask) { return bits_of(mask) == (1U << lane_count) - 1; }

/// `first`, `first + stride` and so on, for integers and pointers.
template <class T, class Stride>
inline auto ramp(T first, Stride stride) {
    using Result = decltype(splat(first));
    using Bits = std::make_unsigned_t<Stored<T>>;
    // Unsigned, because a lane past the end of the loop may overflow.
    auto step = static_cast<Bits>(stride);
    if constexpr (std::is_pointer_v<T>) step *= sizeof(*first);
    const auto offsets = Lanes<Bits>::generate([](int lane) { return static_cast<Bits>(lane); }) * step;
    return Result::from(
        convert_register<decltype(Result::raw)>(convert_register<Register<Bits>>(splat(first).raw) + offsets.raw));
}

/// The lanes whose iteration exists, when the first lane's is `first` and the loop ends before `end`.
template <class T>
inline Mask present(T first, T end) {
    const T left = end - first;
    return ramp(std::int64_t(0), 1) < (left < lane_count ? static_cast<std::int64_t>(left) : lane_count);
}

template <class T>
inline T total(Lanes<T> values) {
    T sum = values[0];
    for (int lane = 1; lane < lane_count; ++lane) sum += values[lane];
    return sum;
}

}  // namespace ADJOIN_LANES
}  // namespace adjoin
