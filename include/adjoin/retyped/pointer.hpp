// The pointer of retyped code that may lead to its own memory, or to the caller's. See Note [Regions].
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <type_traits>

#include "region.hpp"

namespace adjoin::retyped {

// NOLINTBEGIN(google-explicit-constructor, performance-no-int-to-ptr): it stands in for a built-in pointer.
/// It is trivial, and null if its bytes are zero.
template <class T>
class Pointer {
    template <class U>
    using IfConverts = std::enable_if_t<std::is_convertible_v<U*, T*>, int>;
    template <class I>
    using IfWhole = std::enable_if_t<std::is_integral_v<I> || std::is_enum_v<I>, int>;

public:
    using iterator_category = std::random_access_iterator_tag;
    using value_type = std::remove_cv_t<T>;
    using difference_type = std::ptrdiff_t;
    using pointer = T*;
    using reference = T&;

    Pointer() = default;
    constexpr Pointer(std::nullptr_t /*null*/) : region_(nullptr), place_(0) {}
    template <class U, IfConverts<U> = 0>
    ADJOIN_BODY Pointer(U* own)
        : region_(nullptr), place_(static_cast<std::ptrdiff_t>(address_of(static_cast<T*>(own)))) {}
    template <class U, IfConverts<U> = 0>
    ADJOIN_BODY Pointer(const Pointer<U>& other) : region_(other.region()), place_(other.index()) {
        if constexpr (!std::is_same_v<std::remove_cv_t<U>, value_type>) *this = other ? Pointer(&*other) : nullptr;
    }
    Pointer(Region* region, std::ptrdiff_t index) : region_(region), place_(index) {}

    template <class I, IfWhole<I> = 0>
    ADJOIN_BODY T& operator[](I index) const {
        const auto offset = static_cast<std::ptrdiff_t>(index);
        return region_ ? *static_cast<T*>(region_->at(place_ + offset)) : reinterpret_cast<T*>(place_)[offset];
    }
    ADJOIN_BODY T& operator*() const { return (*this)[0]; }
    ADJOIN_BODY T* operator->() const { return &(*this)[0]; }

    template <class I, IfWhole<I> = 0>
    ADJOIN_BODY Pointer& operator+=(I count) {
        place_ += static_cast<std::ptrdiff_t>(count) * (region_ ? 1 : static_cast<std::ptrdiff_t>(sizeof(T)));
        return *this;
    }
    template <class I, IfWhole<I> = 0>
    ADJOIN_BODY Pointer& operator-=(I count) {
        return *this += -static_cast<std::ptrdiff_t>(count);
    }
    ADJOIN_BODY Pointer& operator++() { return *this += 1; }
    ADJOIN_BODY Pointer& operator--() { return *this -= 1; }
    ADJOIN_BODY Pointer operator++(int) { return std::exchange(*this, *this + 1); }
    ADJOIN_BODY Pointer operator--(int) { return std::exchange(*this, *this - 1); }
    template <class I, IfWhole<I> = 0>
    ADJOIN_BODY friend Pointer operator+(Pointer start, I count) {
        return start += count;
    }
    template <class I, IfWhole<I> = 0>
    ADJOIN_BODY friend Pointer operator+(I count, Pointer start) {
        return start += count;
    }
    template <class I, IfWhole<I> = 0>
    ADJOIN_BODY friend Pointer operator-(Pointer start, I count) {
        return start -= count;
    }

    explicit operator bool() const { return region_ || place_ != 0; }
    /// For code that steps through memory by itself.
    operator T*() const {
        if (region_) cannot_follow("a pointer of the caller's into a library that takes it without a length");
        return reinterpret_cast<T*>(place_);
    }

    ADJOIN_BODY Region* region() const { return region_; }
    ADJOIN_BODY std::ptrdiff_t index() const { return place_; }
    /// What comparisons go by: in a region, the caller's address.
    ADJOIN_BODY std::uintptr_t address() const {
        return region_ ? region_->address(place_) : static_cast<std::uintptr_t>(place_);
    }

private:
    Region* region_;
    /// An index in the region, or without one an address.
    std::ptrdiff_t place_;
};
// NOLINTEND(google-explicit-constructor, performance-no-int-to-ptr)

template <class T>
inline constexpr bool is_pointer = false;
template <class T>
inline constexpr bool is_pointer<Pointer<T>> = true;

template <class T>
ADJOIN_INLINE Pointer<T> pointer(T* own) {
    return own;
}
template <class T>
ADJOIN_INLINE Pointer<T> pointer(Pointer<T> any) {
    return any;
}
template <class T>
ADJOIN_INLINE Pointer<const T> const_pointer(T* own) {
    return own;
}
template <class T>
ADJOIN_INLINE Pointer<const T> const_pointer(Pointer<T> any) {
    return any;
}

template <class T>
ADJOIN_INLINE std::uintptr_t address_of(Pointer<T> any) {
    return any.address();
}

template <class A, class B>
using IfPointers = std::enable_if_t<(is_pointer<A> && (is_pointer<B> || std::is_pointer_v<std::decay_t<B>>)) ||
                                        (is_pointer<B> && std::is_pointer_v<std::decay_t<A>>),
                                    int>;

#define ADJOIN_COMPARISON(name, sign)                          \
    template <class A, class B, IfPointers<A, B> = 0>          \
    ADJOIN_INLINE bool operator sign(const A& a, const B& b) { \
        return address_of(a) sign address_of(b);               \
    }
ADJOIN_COMPARISONS(ADJOIN_COMPARISON)
#undef ADJOIN_COMPARISON

template <class A, class B, IfPointers<A, B> = 0>
ADJOIN_INLINE std::ptrdiff_t operator-(const A& end, const B& begin) {
    const auto last = pointer(end);
    const auto first = pointer(begin);
    if (last.region() && last.region() == first.region()) return last.index() - first.index();
    const auto bytes = static_cast<std::ptrdiff_t>(last.address() - first.address());
    return last.region() ? bytes / static_cast<std::ptrdiff_t>(last.region()->stride())
                         : bytes / static_cast<std::ptrdiff_t>(sizeof(*last));
}

/// A pointer from an address that may be a cell's.
template <class T>
Pointer<T> locate(T* address) {
    const Region::Place place = Region::find(address);
    if (!place.region) return address;
    const auto size = static_cast<std::ptrdiff_t>(sizeof(T));
    const std::ptrdiff_t bytes = place.index * static_cast<std::ptrdiff_t>(place.region->cell_size()) +
                                 static_cast<std::ptrdiff_t>(place.offset);
    const std::ptrdiff_t offset = (bytes % size + size) % size;
    return {place.region->template seen_as<std::remove_cv_t<T>>(static_cast<std::size_t>(offset)),
            (bytes - offset) / size};
}

/// The address of the element alone. `locate` undoes it.
template <class T>
T* cell(Pointer<T> any) {
    return any.region() ? &*any : static_cast<T*>(any);
}
template <class T>
T* cell(T* own) {
    return own;
}

/// A cast of any kind, from a pointer of either sort.
template <class Target, class Source>
Target pointer_cast(Source source) {
    using Element = std::remove_reference_t<decltype(*std::declval<Target>())>;
    if constexpr (is_pointer<Source>) {
        if constexpr (std::is_same_v<typename Source::value_type, std::remove_cv_t<Element>>)
            return Target(source.region(), source.index());
        else
            return pointer_cast<Target>(cell(source));
    } else if constexpr (std::is_pointer_v<Source>) {
        return locate((Element*)source);  // NOLINT(google-readability-casting): it is whichever the source needs.
    } else {
        return nullptr;
    }
}

/// Elements that lie side by side, for a library that takes a pointer and a count.
template <class T>
T* stretch(Pointer<T> first, std::size_t count) {
    Region* region = first.region();
    if (!region) return first;
    if (count == 0) return nullptr;
    region->reserve(count);
    if (region->are_adjacent(first.index(), count)) return &*first;
    return static_cast<T*>(region->copy_of(first.index(), count));
}

/// A `span` or a `valarray` from a pointer, and a count or an end.
template <class Library, class First, class End>
Library from_stretch(First start, End end) {
    const auto first = pointer(start);
    std::size_t count = 0;
    if constexpr (std::is_integral_v<End>)
        count = static_cast<std::size_t>(end);
    else
        count = static_cast<std::size_t>(end - first);
    return Library(stretch(first, count), count);
}

/// Calls `visit(bytes, offset, size)` for each piece of `size` bytes of twins.
template <class P, class Visit>
void for_each_piece(P start, std::size_t size, const Visit& visit) {
    if constexpr (is_pointer<P>) {
        if (!start.region()) return visit(cell(start), 0, size);
        for (std::size_t done = 0; done < size; done += sizeof(*start))
            visit(&start[done / sizeof(*start)], done, std::min(sizeof(*start), size - done));
    } else {
        visit(start, 0, size);
    }
}

template <class To, class From>
auto memmove(To to, From from, std::size_t size) {
    std::vector<std::byte> bytes(size);
    if (size > 0) {
        for_each_piece(from, size, [&](const void* piece, std::size_t offset, std::size_t count) {
            std::memcpy(&bytes[offset], piece, count);
        });
        for_each_piece(to, size, [&](void* piece, std::size_t offset, std::size_t count) {
            std::memcpy(piece, &bytes[offset], count);
        });
    }
    return to;
}

template <class To>
auto memset(To to, int byte, std::size_t size) {
    if (size > 0)
        for_each_piece(
            to, size, [&](void* piece, std::size_t /*offset*/, std::size_t count) { std::memset(piece, byte, count); });
    return to;
}

}  // namespace adjoin::retyped
