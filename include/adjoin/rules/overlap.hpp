// Whether two arguments share a number. Adjoin compiles this, as it does flat.hpp.
#pragma once

#include <type_traits>

#include "flat.hpp"

namespace adjoin::rules {

template <class T>
constexpr bool is_nested() {
    if constexpr (is_vector<T> || is_array<T>)
        return !is_number<typename T::value_type>;
    else
        return false;
}

template <class T>
auto stretch_of(const T& part) {
    if constexpr (is_stretch<T>)
        return part;
    else if constexpr (is_number<T>)
        return Stretch<const T*>{&part, 1};
    else
        return Stretch<decltype(part.data())>{part.data(), static_cast<Index>(part.size())};
}

/// The elements behind a pointer of the tape's need not lie side by side. See Note [Regions].
template <class T>
inline constexpr bool is_scattered = false;
template <class Pointer>
inline constexpr bool is_scattered<Stretch<Pointer>> = !std::is_pointer_v<Pointer>;

template <class First, class Second>
bool overlap([[maybe_unused]] const First& first, [[maybe_unused]] const Second& second) {
    if constexpr (std::is_same_v<First, Second> && !is_stretch<First>) {
        return &first == &second;
    } else if constexpr (is_nested<First>()) {
        for (Index i = 0; i < static_cast<Index>(first.size()); ++i)
            if (rules::overlap(first.data()[i], second)) return true;
        return false;
    } else if constexpr (is_nested<Second>() || (is_scattered<Second> && !is_scattered<First>)) {
        return rules::overlap(second, first);
    } else if constexpr (is_scattered<First> && !is_scattered<Second>) {
        for (Index i = 0; i < first.count; ++i)
            if (rules::overlap(first.first[i], second)) return true;
        return false;
    } else {
        const auto a = rules::stretch_of(first);
        const auto b = rules::stretch_of(second);
        if constexpr (std::is_same_v<std::decay_t<decltype(*a.first)>, std::decay_t<decltype(*b.first)>>)
            return a.count > 0 && b.count > 0 && a.first < b.first + b.count && b.first < a.first + a.count;
        else
            return false;
    }
}

}  // namespace adjoin::rules
