// How generated code holds and reaches the user's objects without running their constructors.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstring>
#include <functional>
#include <iterator>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "failure.hpp"

namespace adjoin {

template <class T>
using ToConst = const T*;

template <class Class, class T>
using Member = T Class::*;

template <class T>
using Bare = std::remove_cv_t<std::remove_all_extents_t<T>>;

/// Stands for a pointer to a function; zero is the null pointer.
using FunctionNumber = int;

namespace detail {

inline constexpr const char* bad_index_text = "vector::at: the index is out of range";

template <class T>
inline constexpr bool is_vector = false;
template <class T, class Allocator>
inline constexpr bool is_vector<std::vector<T, Allocator>> = true;
template <class T>
inline constexpr bool is_string = false;
template <class T>
inline constexpr bool is_string<std::basic_string<T>> = true;

/// Makes an object without running a constructor of the user's: it is moved from zero bytes. Its class holds only
/// numbers, pointers, vectors and strings, and those are empty when zeroed in every standard library.
template <class T>
inline void make_blank(T* place) {
    if constexpr (is_vector<T> || is_string<T>) {
        ::new (static_cast<void*>(place)) T();
    } else {
        alignas(T) unsigned char zeros[sizeof(T)] = {};
        ::new (static_cast<void*>(place)) T(std::move(*std::launder(reinterpret_cast<T*>(zeros))));
    }
}

}  // namespace detail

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
    Blank() {
        for (std::size_t i = 0; i < count; ++i) detail::make_blank(first() + i);
    }
    Blank(Blank&& /*blank*/) noexcept : Blank() {}
    Blank& operator=(Blank&&) = delete;
    ~Blank() { std::destroy_n(first(), count); }

    T& get() { return *static_cast<T*>(static_cast<void*>(bytes_)); }
    const T& get() const { return *static_cast<const T*>(static_cast<const void*>(bytes_)); }

private:
    using Element = std::remove_all_extents_t<T>;
    static constexpr std::size_t count = sizeof(T) / sizeof(Element);
    Element* first() { return static_cast<Element*>(static_cast<void*>(bytes_)); }

    alignas(T) unsigned char bytes_[sizeof(T)];
};

/// Room for an object of a library's class. It is destroyed by `destroy`, or else when an exception passes.
/// A string is always there, empty if need be, so that it is handled alike as a member of the user's own class.
template <class T>
class Held {
public:
    Held() {
        if constexpr (detail::is_string<T>) {
            ::new (static_cast<void*>(bytes_)) T();
            is_made_ = true;
        }
    }
    /// Only empty room is ever moved, by a vector that is given its buffer.
    Held(Held&& /*empty*/) noexcept : Held() {}
    Held& operator=(Held&&) = delete;
    ~Held() { clear(); }

    T& get() { return *static_cast<T*>(static_cast<void*>(bytes_)); }
    const T& get() const { return *static_cast<const T*>(static_cast<const void*>(bytes_)); }
    static Held& around(T& object) { return *static_cast<Held*>(static_cast<void*>(std::addressof(object))); }
    void mark_made() { is_made_ = true; }
    void clear() {
        if (std::exchange(is_made_, false)) get().~T();
    }

private:
    alignas(T) unsigned char bytes_[sizeof(T)] = {};
    bool is_made_ = false;
};

template <class T, class... Arguments>
inline void construct(T& place, Arguments&&... arguments) {
    void* const bytes = std::addressof(place);
    if constexpr (detail::is_string<T>) {
        T made = T(std::forward<Arguments>(arguments)...);
        place.~T();
        ::new (bytes) T(std::move(made));
    } else {
        ::new (bytes) T(std::forward<Arguments>(arguments)...);
        if constexpr (!std::is_trivially_destructible_v<T>) Held<T>::around(place).mark_made();
    }
}

template <class T>
inline void destroy(T& object) {
    if constexpr (detail::is_string<T>)
        adjoin::construct(object);
    else
        Held<T>::around(object).clear();
}

/// What a member that is a reference refers to.
template <class T, class Whole>
inline T& referent(const Whole& object, std::size_t offset) {
    T* address = nullptr;
    std::memcpy(static_cast<void*>(&address), reinterpret_cast<const unsigned char*>(std::addressof(object)) + offset,
                sizeof(void*));
    return *address;
}

template <class T>
inline const T& lvalue(const T& object) {
    return object;  // NOLINT(bugprone-return-const-ref-from-parameter): it is used within the same expression.
}

inline std::size_t address_bits(const void* address) { return reinterpret_cast<std::size_t>(address); }

/// The address of what a reference of any kind refers to.
template <class T>
inline std::remove_reference_t<T>* address_of(T&& object) {
    return std::addressof(object);
}

/// The struct of which `part` is the given member.
template <class Part, class Whole, class Stored>
inline std::conditional_t<std::is_const_v<Part>, const Whole, Whole>* enclosing(Part* part, Stored Whole::* member) {
    alignas(Whole) static unsigned char sample[sizeof(Whole)];
    const std::ptrdiff_t offset =
        reinterpret_cast<unsigned char*>(&(static_cast<Whole*>(static_cast<void*>(sample))->*member)) - sample;
    return static_cast<Whole*>(
        static_cast<void*>(reinterpret_cast<unsigned char*>(const_cast<std::remove_const_t<Part>*>(part)) - offset));
}

template <class T>
inline auto elements(std::complex<T>& number) -> T (&)[2] {
    return reinterpret_cast<T(&)[2]>(number);
}

template <class T>
inline auto elements(const std::complex<T>& number) -> const T (&)[2] {
    return reinterpret_cast<const T(&)[2]>(number);
}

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

/// Generated code keeps track of const by itself, so these give the parts of a library's classes without it.
template <class T>
inline T* unconst(const T* pointer) {
    return const_cast<T*>(pointer);
}

template <class View>
inline auto data_of(const View& view) {
    return adjoin::unconst(std::data(view));
}

template <class Owner>
inline auto pointer_in(const Owner& owner) {
    return adjoin::unconst(owner.get());
}

template <class T>
inline auto pointer_in(const std::reference_wrapper<T>& reference) {
    return adjoin::unconst(std::addressof(reference.get()));
}

template <std::size_t number, class Tuple>
inline auto& element(const Tuple& tuple) {
    auto& part = *adjoin::unconst(std::addressof(std::get<number>(tuple)));
    if constexpr (std::is_pointer_v<std::remove_reference_t<decltype(part)>>)
        return const_cast<decltype(adjoin::unconst(part))&>(part);
    else
        return part;
}

/// The address may be taken before it is known whether there is a value.
template <class T>
inline T& value_in(const std::optional<T>& optional) {
    alignas(T) thread_local unsigned char nothing[sizeof(T)];
    return optional ? *adjoin::unconst(std::addressof(*optional)) : *static_cast<T*>(static_cast<void*>(nothing));
}

/// Changes a vector's size within its capacity. New elements are blank.
template <class T, class Allocator>
inline void set_size(std::vector<T, Allocator>& vector, std::size_t size) {
    if constexpr (std::is_scalar_v<T> || detail::is_vector<T>) {
        vector.resize(size);
    } else {
        while (vector.size() > size) vector.pop_back();
        while (vector.size() < size) vector.push_back(std::move(Blank<T>().get()));
    }
}

/// Frees a vector's buffer.
template <class T, class Allocator>
inline void release(std::vector<T, Allocator>& vector) {
    std::vector<T, Allocator>().swap(vector);
}

/// Gives the tangent of a result its sizes.
template <class T>
inline void shape_like([[maybe_unused]] T& tangent, [[maybe_unused]] const T& result) {
    if constexpr (std::is_copy_assignable_v<T>) tangent = result;
}

inline std::out_of_range bad_index() { return std::out_of_range(detail::bad_index_text); }

inline void check_index(std::size_t index, std::size_t size) {
    if (index >= size) detail::fail<std::out_of_range>(detail::bad_index_text);
}

inline void check_adjoint(std::size_t size, std::size_t adjoint_size) {
    if (adjoint_size < size) detail::fail<std::out_of_range>("an adjoint vector is shorter than its original");
}

}  // namespace adjoin
