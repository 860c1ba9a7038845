// Reads, writes and additions for several lanes. No lane outside the mask touches memory.
#pragma once

#include <cstddef>
#include <cstring>

#include "values.hpp"

namespace adjoin {
inline namespace ADJOIN_LANES {

/// A stride in bytes, as from one object's field to the next one's. Any other stride counts elements.
enum class Bytes : std::ptrdiff_t {};

template <class T>
ADJOIN_INLINE std::ptrdiff_t pitch(const T* /*element*/) {
    return sizeof(T);
}

template <class T>
ADJOIN_INLINE std::ptrdiff_t in_bytes(const T* /*element*/, Bytes stride) {
    return static_cast<std::ptrdiff_t>(stride);
}

template <class T>
ADJOIN_INLINE std::ptrdiff_t in_bytes(const T* element, std::ptrdiff_t stride) {
    return stride * pitch(element);
}

template <int N = lane_count, class T>
ADJOIN_INLINE auto ramp(T* first, Bytes stride) {
    auto result = splat<N>(first);
    ADJOIN_UNROLL
    for (int lane = 0; lane < N; ++lane)
        result.raw[lane] += static_cast<std::uintptr_t>(lane) * static_cast<std::uintptr_t>(stride);
    return result;
}

template <class T, class Offset, int N>
ADJOIN_INLINE Lanes<T*, N> index(Lanes<T*, N> pointers, Lanes<Offset, N> offsets) {
    ADJOIN_UNROLL
    for (int lane = 0; lane < N; ++lane) pointers.raw[lane] += static_cast<std::uintptr_t>(offsets[lane]) * sizeof(T);
    return pointers;
}

template <class T, int N>
ADJOIN_INLINE Lanes<T*, N> index(Lanes<T*, N> pointers, std::ptrdiff_t offset) {
    ADJOIN_UNROLL
    for (int lane = 0; lane < N; ++lane) pointers.raw[lane] += static_cast<std::uintptr_t>(offset) * sizeof(T);
    return pointers;
}

/// Each lane's own number in the element that it asks for.
template <class T, class Offset, int N>
ADJOIN_INLINE Lanes<T*, N> index(Lanes<T, N>* array, Lanes<Offset, N> offsets) {
    Lanes<T*, N> pointers = ramp<N>(static_cast<T*>(static_cast<void*>(array)), 1);
    ADJOIN_UNROLL
    for (int lane = 0; lane < N; ++lane)
        pointers.raw[lane] += static_cast<std::uintptr_t>(offsets[lane]) * sizeof(*array);
    return pointers;
}

/// The same part of each object; `part` gives its address for one of them.
template <class Result, class T, int N, class Part>
ADJOIN_INLINE Lanes<Result, N> step(Lanes<T*, N> pointers, const Part& part) {
    // Lanes outside the mask may hold any address, so the offset is measured on storage of our own.
    alignas(T) static unsigned char sample[sizeof(T)];
    T* whole = static_cast<T*>(static_cast<void*>(sample));
    const std::uintptr_t offset =
        reinterpret_cast<std::uintptr_t>(part(whole)) - reinterpret_cast<std::uintptr_t>(whole);
    return Lanes<Result, N>::from_parts([&](int lane) ADJOIN_BODY { return pointers.raw[lane] + offset; });
}

/// Points the lanes outside the mask at `spare`. A branch for each lane would be mispredicted.
template <class T, int N, class Truths>
ADJOIN_INLINE Lanes<T*, N> diverted(Lanes<T*, N> pointers, const Truths& mask, T& spare) {
    const unsigned bits = bits_of(mask);
    const auto other = reinterpret_cast<std::uintptr_t>(&spare);
    ADJOIN_UNROLL
    for (int lane = 0; lane < N; ++lane)
        pointers.raw[lane] = other ^ ((pointers.raw[lane] ^ other) & (std::uintptr_t(0) - (bits >> lane & 1U)));
    return pointers;
}

template <class Truths>
inline constexpr bool is_fixed = !std::is_same_v<Truths, Lanes<bool, Truths::count>>;

template <class T, int N, class Truths>
ADJOIN_INLINE Lanes<T, N> gather(Lanes<T*, N> pointers, const Truths& mask) {
    T zero = T();
    if constexpr (!is_fixed<Truths>) pointers = diverted(pointers, mask, zero);
    const unsigned bits = is_fixed<Truths> ? bits_of(mask) : ~0U;
    return Lanes<T, N>::generate([&](int lane)
                                     ADJOIN_BODY { return (bits >> lane & 1U) != 0 ? *pointers[lane] : zero; });
}

template <class Vector, int N, class Truths>
ADJOIN_INLINE auto gather_data(Lanes<Vector*, N> vectors, const Truths& mask) {
    const unsigned bits = bits_of(mask);
    return Lanes<typename Vector::pointer, N>::generate(
        [&](int lane) ADJOIN_BODY { return (bits >> lane & 1U) != 0 ? vectors[lane]->data() : nullptr; });
}

template <class Vector, int N, class Truths>
ADJOIN_INLINE Lanes<std::size_t, N> gather_size(Lanes<Vector*, N> vectors, const Truths& mask) {
    const unsigned bits = bits_of(mask);
    return Lanes<std::size_t, N>::generate(
        [&](int lane) ADJOIN_BODY { return (bits >> lane & 1U) != 0 ? vectors[lane]->size() : 0; });
}

/// Lanes are written one after another, because several may have the same address.
template <class T, int N, class Truths>
ADJOIN_INLINE void scatter(Lanes<T*, N> pointers, Lanes<T, N> values, const Truths& mask) {
    [[maybe_unused]] T spare = T();
    if constexpr (!is_fixed<Truths>) pointers = diverted(pointers, mask, spare);
    const unsigned bits = is_fixed<Truths> ? bits_of(mask) : ~0U;
    ADJOIN_UNROLL
    for (int lane = 0; lane < N; ++lane)
        if ((bits >> lane & 1U) != 0) *pointers[lane] = values[lane];
}

template <class T, int N, class Truths>
ADJOIN_INLINE void scatter_add(Lanes<T*, N> pointers, Lanes<T, N> values, const Truths& mask) {
    [[maybe_unused]] T spare = T();
    if constexpr (!is_fixed<Truths>) pointers = diverted(pointers, mask, spare);
    const unsigned bits = is_fixed<Truths> ? bits_of(mask) : ~0U;
    ADJOIN_UNROLL
    for (int lane = 0; lane < N; ++lane)
        if ((bits >> lane & 1U) != 0) *pointers[lane] += values[lane];
}

/// Whether one instruction reads or writes the lanes of a mask.
template <class T, class Truths>
inline constexpr bool has_masked_access =
    lane_count >= 4 && std::is_same_v<T, double> && !is_fixed<Truths> && Truths::count >= lane_count;

/// Whether all lanes are taken and lie side by side as they do in a register.
template <class T, class Stride, class Truths>
ADJOIN_INLINE bool is_dense(const T* first, Stride stride, const Truths& mask) {
    return !std::is_same_v<T, bool> && in_bytes(first, stride) == pitch(first) && all(mask);
}

template <class T, class Stride, class Truths>
ADJOIN_INLINE Lanes<T, Truths::count> load_strided(const T* first, Stride stride, const Truths& mask) {
    using Result = Lanes<T, Truths::count>;
#if ADJOIN_LANE_COUNT >= 4
    if constexpr (has_masked_access<T, Truths>)
        if (in_bytes(first, stride) == pitch(first))
            return Result::from_parts([&](int part) ADJOIN_BODY {
                const double* start = ramp<Truths::count>(first, 1)[part * lane_count];
#if ADJOIN_LANE_COUNT == 8
                return _mm512_maskz_loadu_pd(static_cast<__mmask8>(sign_bits<lane_count>(mask.raw[part])), start);
#else
                return _mm256_maskload_pd(start, reinterpret_cast<__m256i>(mask.raw[part]));
#endif
            });
#endif
    if constexpr (!std::is_same_v<T, bool>)
        if (is_dense(first, stride, mask))
            return Result::from_parts([&](int part) ADJOIN_BODY {
                typename Result::Part values;
                std::memcpy(&values, static_cast<const void*>(first + part * Result::width), sizeof values);
                return values;
            });
    return gather(ramp<Truths::count>(first, stride), mask);
}

template <class T, class Stride, int N, class Truths>
ADJOIN_INLINE void store_strided(T* first, Stride stride, Lanes<T, N> values, const Truths& mask) {
#if ADJOIN_LANE_COUNT >= 4
    if constexpr (has_masked_access<T, Truths>)
        if (in_bytes(first, stride) == pitch(first)) {
            ADJOIN_UNROLL
            for (int part = 0; part < values.parts; ++part) {
                double* start = ramp<N>(first, 1)[part * lane_count];
#if ADJOIN_LANE_COUNT == 8
                _mm512_mask_storeu_pd(start, static_cast<__mmask8>(sign_bits<lane_count>(mask.raw[part])),
                                      values.raw[part]);
#else
                _mm256_maskstore_pd(start, reinterpret_cast<__m256i>(mask.raw[part]), values.raw[part]);
#endif
            }
            return;
        }
#endif
    if constexpr (!std::is_same_v<T, bool>)
        if (is_dense(first, stride, mask)) {
            ADJOIN_UNROLL
            for (int part = 0; part < values.parts; ++part) {
                const auto one = values.raw[part];
                std::memcpy(static_cast<void*>(first + part * values.width), &one, sizeof one);
            }
            return;
        }
    scatter(ramp<N>(first, stride), values, mask);
}

template <class T, class Stride, int N, class Truths>
ADJOIN_INLINE void add_strided(T* first, Stride stride, Lanes<T, N> values, const Truths& mask) {
    if (has_masked_access<T, Truths> && in_bytes(first, stride) == pitch(first))
        store_strided(first, 1, load_strided(first, 1, mask) + values, mask);
    else if (is_dense(first, stride, mask))
        store_strided(first, 1, load_strided(first, 1, AllLanes<N>()) + values, AllLanes<N>());
    else
        scatter_add(ramp<N>(first, stride), values, mask);
}

}  // namespace ADJOIN_LANES
}  // namespace adjoin
