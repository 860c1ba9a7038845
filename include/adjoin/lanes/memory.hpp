// Reads and additions for several lanes. No lane outside the mask touches memory.
#pragma once

#include <cstddef>
#include <cstring>

#include "../hints.hpp"
#include "values.hpp"

namespace adjoin {
inline namespace ADJOIN_LANES {

template <class T, class Offset>
inline Lanes<T*> index(Lanes<T*> pointers, Lanes<Offset> offsets) {
    return Lanes<T*>::from(pointers.raw + convert<std::uintptr_t>(offsets).raw * sizeof(T));
}

template <class T>
inline Lanes<T*> index(Lanes<T*> pointers, std::ptrdiff_t offset) {
    return index(pointers, splat(offset));
}

/// The same part of each object; `part` gives its address for one of them.
template <class Result, class T, class Part>
inline Lanes<Result> step(Lanes<T*> pointers, const Part& part) {
    // Lanes outside the mask may hold any address, so the offset is measured on storage of our own.
    alignas(T) static unsigned char sample[sizeof(T)];
    T* whole = static_cast<T*>(static_cast<void*>(sample));
    return Lanes<Result>::from(
        pointers.raw + (reinterpret_cast<std::uintptr_t>(part(whole)) - reinterpret_cast<std::uintptr_t>(whole)));
}

template <class T>
inline Lanes<T> gather(Lanes<T*> pointers, Mask mask) {
    if (all(mask)) return Lanes<T>::generate([&](int lane) { return *pointers[lane]; });
    return Lanes<T>::generate([&](int lane) { return mask[lane] ? *pointers[lane] : T(); });
}

template <class T>
inline Lanes<T> load_strided(const T* first, std::ptrdiff_t stride, Mask mask) {
    if (!ADJOIN_LIKELY(all(mask))) return gather(ramp(first, stride), mask);
    return Lanes<T>::generate([&](int lane) { return first[lane * stride]; });
}

/// Lanes are added one after another, because several may have the same address.
template <class T>
inline void scatter_add(Lanes<T*> pointers, Lanes<T> values, Mask mask) {
    const unsigned bits = bits_of(mask);
    for (int lane = 0; lane < lane_count; ++lane)
        if ((bits >> lane & 1U) != 0) *pointers[lane] += values[lane];
}

template <class T>
inline void add_strided(T* first, std::ptrdiff_t stride, Lanes<T> values, Mask mask) {
    if (stride != 1 || !all(mask)) return scatter_add(ramp(first, stride), values, mask);
    Register<T> sums;
    std::memcpy(&sums, first, sizeof sums);
    sums += values.raw;
    std::memcpy(first, &sums, sizeof sums);
}

}  // namespace ADJOIN_LANES
}  // namespace adjoin
