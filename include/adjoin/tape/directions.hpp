// Several tangents, or adjoints, that travel together.
#pragma once

#include <array>
#include <cstddef>

#include "operations.hpp"

namespace adjoin::active {

template <class T, std::size_t count>
struct Directions {
    std::array<T, count> parts;

    T& operator[](std::size_t direction) { return parts[direction]; }
    const T& operator[](std::size_t direction) const { return parts[direction]; }

    bool vanishes() const {
        bool all = true;
        for (const T& part : parts) all = all && active::vanishes(part);
        return all;
    }

    Directions& operator+=(const Directions& other) {
        for (std::size_t i = 0; i < count; ++i) parts[i] += other.parts[i];
        return *this;
    }
};

template <class T, std::size_t count>
ADJOIN_INLINE Directions<T, count> times(Directions<T, count> directions, const T& factor) {
    for (T& part : directions.parts) part = times(part, factor);
    return directions;
}

/// Treats a lone number as one direction.
template <class T>
struct Width {
    static constexpr std::size_t value = 1;
    static T& part(T& number, std::size_t /*direction*/) { return number; }
};

template <class T, std::size_t count>
struct Width<Directions<T, count>> {
    static constexpr std::size_t value = count;
    static T& part(Directions<T, count>& directions, std::size_t direction) { return directions[direction]; }
};

}  // namespace adjoin::active
