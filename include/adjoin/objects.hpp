// How generated code holds and reaches the user's objects without running their constructors.
#pragma once

#include <array>
#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <vector>

namespace adjoin {

template <class T>
using ToConst = const T*;

template <class Class, class T>
using Member = T Class::*;

/// Zeroed storage for an object, which generated code fills in itself.
template <class T, bool = std::is_trivially_copyable_v<T>>
class Blank {
public:
    T& get() { return *static_cast<T*>(static_cast<void*>(bytes_)); }
    const T& get() const { return *static_cast<const T*>(static_cast<const void*>(bytes_)); }

private:
    alignas(T) unsigned char bytes_[sizeof(T)] = {};
};

template <class T>
class Blank<T, false> {
public:
    T& get() { return object_; }
    const T& get() const { return object_; }

private:
    T object_{};
};

template <class Base, class Derived>
inline std::conditional_t<std::is_const_v<Derived>, const Base, Base>& base(Derived& object) {
    return object;
}

template <class T, std::size_t length>
inline auto elements(std::array<T, length>& array) -> T (&)[length] {
    return *static_cast<T(*)[length]>(static_cast<void*>(array.data()));
}

template <class T, std::size_t length>
inline auto elements(const std::array<T, length>& array) -> const T (&)[length] {
    return *static_cast<const T(*)[length]>(static_cast<const void*>(array.data()));
}

/// Changes a vector's size within its capacity. New elements are blank.
template <class T>
inline void set_size(std::vector<T>& vector, std::size_t size) {
    if constexpr (std::is_scalar_v<T> || !std::is_trivially_copyable_v<T>) {
        vector.resize(size);
    } else {
        while (vector.size() > size) vector.pop_back();
        while (vector.size() < size) vector.push_back(Blank<T>().get());
    }
}

/// Frees a vector's buffer.
template <class T>
inline void release(std::vector<T>& vector) {
    std::vector<T>().swap(vector);
}

inline void check_index(std::size_t index, std::size_t size) {
    if (index >= size) throw std::out_of_range("vector::at: the index is out of range");
}

}  // namespace adjoin
