// An array that is on the stack if it is short, so that a small Jacobian allocates nothing.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <vector>

namespace adjoin::sweeps {

template <class T, bool = std::is_trivial_v<T>>
class Scratch {
public:
    /// The elements are undefined.
    explicit Scratch(std::size_t count) : long_(count > most_short ? count : 0) {}
    Scratch(const T* first, std::size_t count) : Scratch(count) {
        using Scalar = std::remove_all_extents_t<T>;
        std::copy_n(reinterpret_cast<const Scalar*>(first), count * (sizeof(T) / sizeof(Scalar)),
                    reinterpret_cast<Scalar*>(data()));
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() = default;

    T* data() { return long_.empty() ? short_ : &long_.front().element; }

private:
    /// A vector holds neither arrays nor bools as they are.
    struct Boxed {
        T element;
    };
    static constexpr std::size_t most_short = 1 + 256 / sizeof(T);
    T short_[most_short];
    std::vector<Boxed> long_;
};

template <class T>
class Scratch<T, false> {
public:
    Scratch(const T* first, std::size_t count) : elements_(first, first + count) {}
    T* data() { return elements_.data(); }

private:
    std::vector<T> elements_;
};

}  // namespace adjoin::sweeps
