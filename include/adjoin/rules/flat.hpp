// Note [Flat form]
// A rule's numbers travel as one array, in which each vector and matrix is its sizes and then its elements. Adjoin
// compiles these functions like the user's own, and also runs them on the tape's numbers, so they stay plain.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

namespace adjoin::rules {

using Index = std::ptrdiff_t;

template <class T, class = void>
inline constexpr bool is_number = std::is_floating_point_v<T>;
template <class T>
inline constexpr bool is_number<T, std::void_t<typename T::ActiveFamily>> = true;

template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;

template <class T>
inline constexpr bool is_array = false;
template <class T, std::size_t count>
inline constexpr bool is_array<std::array<T, count>> = true;

/// One of Eigen's that owns its entries.
template <class T, class = void>
inline constexpr bool is_matrix = false;
template <class T>
inline constexpr bool is_matrix<T, std::void_t<typename T::PlainObject>> = std::is_same_v<T, typename T::PlainObject>;

template <class T>
constexpr bool is_flat() {
    if constexpr (is_vector<T> || is_array<T> || is_matrix<T>)
        return is_flat<typename T::value_type>();
    else
        return is_number<T>;
}

/// The elements behind a pointer. For a null pointer, `count` is negative.
template <class Pointer>
struct Stretch {
    Pointer first;
    Index count;
};

template <class T>
inline constexpr bool is_stretch = false;
template <class Pointer>
inline constexpr bool is_stretch<Stretch<Pointer>> = true;

/// What stands for an argument that has no part in the array.
struct Nothing {};

/// Where Adjoin compiles a call of this, it cuts the derivative.
template <class T>
T detached(T number) {
    if constexpr (std::is_floating_point_v<T>)
        return number;
    else
        return T(number.value());
}

template <class T>
Index index_from(const T& number) {
    return static_cast<Index>(number);
}

template <class T>
Index length_of([[maybe_unused]] const T& part) {
    if constexpr (std::is_same_v<T, Nothing>) {
        return 0;
    } else if constexpr (is_stretch<T>) {
        return 1 + (part.count < 0 ? 0 : part.count);
    } else if constexpr (is_matrix<T>) {
        return 2 + part.size();
    } else if constexpr (is_vector<T> || is_array<T>) {
        const auto count = static_cast<Index>(part.size());
        Index length = is_vector<T> ? 1 : 0;
        if constexpr (is_number<typename T::value_type>)
            length += count;
        else
            for (Index i = 0; i < count; ++i) length += rules::length_of(part.data()[i]);
        return length;
    } else {
        return 1;
    }
}

/// Writes a part from `at` on, and returns where the next starts.
template <bool detaches = false, class Number, class T>
Index put([[maybe_unused]] Number* flat, Index at, [[maybe_unused]] const T& part) {
    [[maybe_unused]] const auto put_all = [flat](Index from, const auto& first, Index count) {
        for (Index i = 0; i < count; ++i) from = rules::put<detaches>(flat, from, first[i]);
        return from;
    };
    if constexpr (std::is_same_v<T, Nothing>) {
        return at;
    } else if constexpr (is_stretch<T>) {
        return put_all(rules::put(flat, at, static_cast<double>(part.count)), part.first, part.count);
    } else if constexpr (is_matrix<T>) {
        rules::put(flat, at, static_cast<double>(part.rows()));
        return put_all(rules::put(flat, at + 1, static_cast<double>(part.cols())), part.data(), part.size());
    } else if constexpr (is_vector<T> || is_array<T>) {
        if constexpr (is_vector<T>) at = rules::put(flat, at, static_cast<double>(part.size()));
        return put_all(at, part.data(), static_cast<Index>(part.size()));
    } else {
        flat[at] = static_cast<Number>(detaches ? rules::detached(part) : part);
        return at + 1;
    }
}

/// Reads a part, with its sizes from `sizes` and its numbers from `flat`. Returns where the next starts.
template <class Number, class T>
Index get([[maybe_unused]] const Number* sizes, [[maybe_unused]] const Number* flat, Index at,
          [[maybe_unused]] T& part) {
    [[maybe_unused]] const auto get_all = [sizes, flat](Index from, const auto& first, Index count) {
        for (Index i = 0; i < count; ++i) from = rules::get(sizes, flat, from, first[i]);
        return from;
    };
    if constexpr (std::is_same_v<T, Nothing>) {
        return at;
    } else if constexpr (is_stretch<T>) {
        return get_all(at + 1, part.first, part.count);
    } else if constexpr (is_matrix<T>) {
        part.resize(rules::index_from(sizes[at]), rules::index_from(sizes[at + 1]));
        return get_all(at + 2, part.data(), part.size());
    } else if constexpr (is_vector<T> || is_array<T>) {
        if constexpr (is_vector<T>) part.resize(static_cast<std::size_t>(rules::index_from(sizes[at++])));
        return get_all(at, part.data(), static_cast<Index>(part.size()));
    } else {
        part = static_cast<T>(flat[at]);
        return at + 1;
    }
}

/// An integer is two numbers, so that all its bits are kept.
template <class Integer>
std::array<double, 2> halves_of(Integer integer) {
    const auto bits = static_cast<unsigned long long>(integer);
    return {static_cast<double>(bits >> 32U), static_cast<double>(bits & 0xFFFFFFFFU)};
}

template <class Integer, class Number>
Integer integer_from(const Number* halves) {
    const auto high = static_cast<unsigned long long>(halves[0]);
    return static_cast<Integer>(high << 32U | static_cast<unsigned long long>(halves[1]));
}

}  // namespace adjoin::rules
