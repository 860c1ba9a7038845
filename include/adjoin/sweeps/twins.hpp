// The tangents and adjoints that a driver makes for its sweeps, and the numbers in them.
#pragma once

#include <cstddef>
#include <cstring>
#include <iterator>
#include <type_traits>

#include "../objects.hpp"
#include "scratch.hpp"

namespace adjoin::sweeps {

/// What an object is to a sweeper. An output that --wrt names is in the first two.
// NOLINTNEXTLINE(performance-enum-size): they are combined as unsigned numbers.
enum Group : unsigned { inputs = 1, outputs = 2, gradient = 4, targets = 8, restored = 16 };

/// The type that holds a copy. It is another for a view of Eigen's.
template <class T, class = void>
struct Owner {
    using Type = std::remove_const_t<T>;
    static constexpr bool is_matrix = false;
};
template <class T>
struct Owner<T, std::void_t<decltype(T::RowsAtCompileTime), typename T::PlainObject>> {
    using Type = typename T::PlainObject;
    static constexpr bool is_matrix = true;
};

template <class T>
inline constexpr bool is_container = detail::is_vector<T> || (Owner<T>::is_matrix && !std::is_array_v<T>);

/// Calls `visit(first, count)` for each run of numbers. What is not a container consists of numbers throughout.
template <class Number, class T, class Visit>
void for_each_run(const T* first, std::size_t count, const Visit& visit) {
    if constexpr (std::is_array_v<T>) {
        for (std::size_t i = 0; i < count; ++i) for_each_run<Number>(first[i], std::extent_v<T>, visit);
    } else if constexpr (is_container<T>) {
        for (std::size_t i = 0; i < count; ++i)
            for_each_run<Number>(first[i].data(), static_cast<std::size_t>(first[i].size()), visit);
    } else {
        visit(reinterpret_cast<Number*>(const_cast<T*>(first)), count * (sizeof(T) / sizeof(Number)));
    }
}

/// Some objects of the caller's, and a copy of them.
template <class Number_, unsigned groups_, class T, bool is_pointer>
class Twin {
    using Copy = typename Owner<T>::Type;

public:
    using Number = Number_;
    static constexpr unsigned groups = groups_;

    Twin(T* first, std::size_t count) : original_(first), count_(first ? count : 0), copy_(make_copy()) {}

    /// As a derivative takes it.
    decltype(auto) get() {
        if constexpr (is_pointer)
            return original_ ? copy_.data() : nullptr;
        else
            return *copy_.data();
    }
    template <class Visit>
    void runs(const Visit& visit) {
        for_each_run<Number>(copy_.data(), count_, visit);
    }
    template <class Visit>
    void original_runs(const Visit& visit) const {
        for_each_run<Number>(original_, count_, visit);
    }
    std::size_t objects() const { return count_; }
    std::size_t size() {
        std::size_t total = 0;
        runs([&](const Number* /*first*/, std::size_t count) { total += count; });
        return total;
    }
    void restore() {
        if constexpr (std::is_array_v<T>)
            std::memcpy(original_, copy_.data(), count_ * sizeof(T));
        else
            std::copy_n(copy_.data(), count_, original_);
    }

private:
    Scratch<Copy> make_copy() const {
        if constexpr (std::is_same_v<Copy, std::remove_const_t<T>>) {
            return {original_, count_};
        } else {
            const Copy plain = *original_;
            return {&plain, 1};
        }
    }

    T* original_;
    std::size_t count_;
    Scratch<Copy> copy_;
};

template <class Number, unsigned groups, class T>
Twin<Number, groups, T, false> twin(T& original) {
    return {&original, 1};
}

template <class Number, unsigned groups, class T, class Count>
Twin<Number, groups, T, true> twin(T* first, Count count) {
    return {first, count > 0 ? static_cast<std::size_t>(count) : 0};
}

}  // namespace adjoin::sweeps
