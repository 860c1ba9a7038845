// Lanes<T, N> holds one T for each of N iterations, in as many registers as that takes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "registers.hpp"

namespace adjoin {
inline namespace ADJOIN_LANES {

template <class T, int N = lane_count>
class Lanes {
public:
    /// How a lane is stored: truth as all ones or all zeros, and a pointer as its address.
    using Stored = std::conditional_t<std::is_same_v<T, bool>, std::int64_t,
                                      std::conditional_t<std::is_pointer_v<T>, std::uintptr_t, T>>;
    static constexpr int count = N;
    /// Pointers are used one at a time, so they stay in ordinary registers.
    static constexpr int width = std::is_pointer_v<T> ? 1 : N < lane_count ? N : lane_count;
    static constexpr int parts = N / width;
    using Part = Register<Stored, width>;

    Part raw[parts];

    Lanes() = default;
    /// The same value in every lane. It is implicit, so that scalars mix with lanes in formulas.
    ADJOIN_INLINE Lanes(T value) {  // NOLINT(google-explicit-constructor)
        // Subtracting zero copies every number exactly, -0.0 included.
        ADJOIN_UNROLL
        for (int part = 0; part < parts; ++part) raw[part] = encode(value) - Part{};
    }

    /// Lanes made one register at a time by `make(part)`.
    template <class Make>
    ADJOIN_INLINE static Lanes from_parts(const Make& make) {
        Lanes lanes;
        ADJOIN_UNROLL
        for (int part = 0; part < parts; ++part) lanes.raw[part] = make(part);
        return lanes;
    }

    /// Lanes made one at a time by `make(lane)`.
    template <class Make>
    ADJOIN_INLINE static Lanes generate(const Make& make) {
        return from_parts([&](int part) ADJOIN_BODY {
            return generate(make, part * width, std::make_integer_sequence<int, width>());
        });
    }

    ADJOIN_INLINE T operator[](int lane) const {
        if constexpr (std::is_pointer_v<T>)
            return reinterpret_cast<T>(raw[lane]);  // NOLINT(performance-no-int-to-ptr)
        else if constexpr (width == 1)
            return static_cast<T>(raw[lane]);
        else
            return static_cast<T>(raw[lane / width][lane % width]);
    }

#define ADJOIN_ARITHMETIC(op)                                                    \
    friend ADJOIN_INLINE Lanes operator op(Lanes a, Lanes b) {                   \
        ADJOIN_UNROLL                                                            \
        for (int part = 0; part < parts; ++part) a.raw[part] op## = b.raw[part]; \
        return a;                                                                \
    }                                                                            \
    ADJOIN_INLINE Lanes& operator op##=(Lanes b) { return *this = *this op b; }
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

#define ADJOIN_COMPARISON(op)                                                               \
    friend ADJOIN_INLINE auto operator op(Lanes a, Lanes b) {                               \
        return mask_from([&](int part) ADJOIN_BODY { return a.raw[part] op b.raw[part]; }); \
    }
    ADJOIN_COMPARISON(<)
    ADJOIN_COMPARISON(<=)
    ADJOIN_COMPARISON(>)
    ADJOIN_COMPARISON(>=)
    ADJOIN_COMPARISON(==)
    ADJOIN_COMPARISON(!=)
#undef ADJOIN_COMPARISON

    ADJOIN_INLINE Lanes operator-() const {
        return from_parts([&](int part) ADJOIN_BODY { return -raw[part]; });
    }
    ADJOIN_INLINE Lanes operator!() const {
        return from_parts([&](int part) ADJOIN_BODY { return ~raw[part]; });
    }

private:
    ADJOIN_INLINE static Stored encode(T value) {
        if constexpr (std::is_pointer_v<T>)
            return reinterpret_cast<std::uintptr_t>(value);
        else if constexpr (std::is_same_v<T, bool>)
            return value ? -1 : 0;
        else
            return value;
    }

    template <class Make, int... lanes>
    ADJOIN_INLINE static Part generate(const Make& make, int first, std::integer_sequence<int, lanes...> /*lanes*/) {
        return Part{encode(make(first + lanes))...};
    }

    template <class Test, class Bool = bool>
    ADJOIN_INLINE static Lanes<Bool, N> mask_from(const Test& test) {
        using Truths = Lanes<Bool, N>;
        if constexpr (width == 1)
            return Truths::generate(test);
        else
            return Truths::from_parts([&](int part)
                                          ADJOIN_BODY { return convert_register<typename Truths::Part>(test(part)); });
    }
};

using Mask = Lanes<bool>;
template <class T>
using Wide = Lanes<T, wide>;

/// A mask whose lanes are known when it is compiled, so that code for it tests nothing.
template <int N, unsigned bits>
struct FixedMask : Lanes<bool, N> {
    ADJOIN_INLINE FixedMask()
        : Lanes<bool, N>(Lanes<bool, N>::generate([](int lane) ADJOIN_BODY { return (bits >> lane & 1U) != 0; })) {}
};
template <int N>
using AllLanes = FixedMask<N, (1U << N) - 1>;
template <int N>
using FirstLane = FixedMask<N, 1>;

/// One bit for each lane of the mask.
template <int N>
ADJOIN_INLINE unsigned bits_of(const Lanes<bool, N>& mask) {
    using Truths = Lanes<bool, N>;
    unsigned bits = 0;
    ADJOIN_UNROLL
    for (int part = 0; part < Truths::parts; ++part)
        bits |= sign_bits<Truths::width>(mask.raw[part]) << (part * Truths::width);
    return bits;
}

template <int N, unsigned bits>
ADJOIN_INLINE unsigned bits_of(const FixedMask<N, bits>& /*mask*/) {
    return bits;
}

template <class Truths>
ADJOIN_INLINE bool any(const Truths& mask) {
    return bits_of(mask) != 0;
}

template <class Truths>
ADJOIN_INLINE bool all(const Truths& mask) {
    return bits_of(mask) == (1U << Truths::count) - 1;
}

template <int N = lane_count, class T>
ADJOIN_INLINE auto splat(T value) {
    if constexpr (std::is_pointer_v<T>) {
        using Pointer = std::remove_const_t<std::remove_pointer_t<T>>*;
        return Lanes<Pointer, N>(const_cast<Pointer>(value));
    } else {
        return Lanes<T, N>(value);
    }
}

/// `a` in the lanes of the mask and `b` in the others. Neither is looked at where it is not chosen.
template <class Truths, class T, int N>
ADJOIN_INLINE Lanes<T, N> select([[maybe_unused]] const Truths& mask, Lanes<T, N> a, [[maybe_unused]] Lanes<T, N> b) {
    using Result = Lanes<T, N>;
    using Fitting =
        Register<std::conditional_t<sizeof(typename Result::Stored) == 8, std::int64_t, std::int32_t>, Result::width>;
    if constexpr (std::is_same_v<Truths, AllLanes<N>>)
        return a;
    else if constexpr (Result::width == 1)
        return Result::from_parts([&](int lane) ADJOIN_BODY { return mask[lane] ? a.raw[lane] : b.raw[lane]; });
    else
        return Result::from_parts([&](int part) ADJOIN_BODY {
            typename Result::Part chosen = a.raw[part];
            typename Result::Part other = b.raw[part];
#if ADJOIN_LANE_COUNT == 8 && !defined(__clang__) && __GNUC__ == 12
            // It would make one masked operation of an arm and its select, on which its vectoriser can crash.
            if constexpr (sizeof chosen == sizeof(__m512d)) __asm__("" : "+v"(chosen), "+v"(other));
#endif
            return convert_register<Fitting>(mask.raw[part]) < 0 ? chosen : other;
        });
}

template <class To, class From, int N>
ADJOIN_INLINE Lanes<To, N> convert(Lanes<From, N> from) {
    using Result = Lanes<To, N>;
    if constexpr (std::is_same_v<To, bool>)
        return from != From(0);
    else if constexpr (std::is_same_v<From, bool>)
        return select(from, Result(1), Result(0));
    else
        return Result::from_parts([&](int part)
                                      ADJOIN_BODY { return convert_register<typename Result::Part>(from.raw[part]); });
}

/// `first`, `first + stride` and so on, for integers and pointers.
template <int N = lane_count, class T, class Stride>
ADJOIN_INLINE auto ramp(T first, Stride stride) {
    auto result = splat<N>(first);
    // Unsigned, because a lane past the end of the loop may overflow.
    using Bits = std::make_unsigned_t<typename decltype(result)::Stored>;
    if constexpr (std::is_pointer_v<T>) {
        ADJOIN_UNROLL
        for (int lane = 0; lane < N; ++lane)
            result.raw[lane] += static_cast<Bits>(lane) * static_cast<Bits>(stride) * sizeof(*first);
        return result;
    } else {
        const auto lanes = Lanes<Bits, N>::generate([](int lane) ADJOIN_BODY { return static_cast<Bits>(lane); });
        return convert<T>(convert<Bits>(result) + lanes * static_cast<Bits>(stride));
    }
}

/// The lanes whose iteration exists, when the first lane's is `first` and the loop ends before `end`.
template <int N = lane_count, class T>
ADJOIN_INLINE Lanes<bool, N> present(T first, T end) {
    const T left = end - first;
    return ramp<N>(std::int64_t(0), 1) < (left < N ? static_cast<std::int64_t>(left) : N);
}

template <class T, int N>
ADJOIN_INLINE T total(Lanes<T, N> values) {
    ADJOIN_UNROLL
    for (int part = 1; part < values.parts; ++part) values.raw[0] += values.raw[part];
    if constexpr (Lanes<T, N>::width == 1) {
        return values[0];
    } else {
        T sum = values[0] + values[1];
        ADJOIN_UNROLL
        for (int lane = 2; lane < values.width; lane += 2) sum += values[lane] + values[lane + 1];
        return sum;
    }
}

/// The last lane of `before`, then all but the last of `after`.
template <class T, int N>
ADJOIN_INLINE Lanes<T, N> slide(Lanes<T, N> before, Lanes<T, N> after) {
    using Result = Lanes<T, N>;
    return Result::from_parts([&](int part) ADJOIN_BODY {
        return slide_register(part == 0 ? before.raw[Result::parts - 1] : after.raw[part - 1], after.raw[part],
                              std::make_integer_sequence<int, Result::width>());
    });
}

}  // namespace ADJOIN_LANES
}  // namespace adjoin
