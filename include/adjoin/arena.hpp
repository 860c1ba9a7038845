// The memory of one call of a derivative: what the forward sweep keeps for the reverse sweep, and the
// function's own allocations. All of it is released when the arena goes out of scope, also by an exception.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <new>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "cells.hpp"
#include "failure.hpp"
#include "hints.hpp"
#include "objects.hpp"
#include "threads.hpp"

namespace adjoin {
namespace detail {

/// Enough for any vector register. Types that ask for more are rejected when they are compiled.
inline constexpr std::size_t widest_alignment = 64;

struct AlignedDelete {
    void operator()(std::byte* bytes) const { ::operator delete(bytes, std::align_val_t(widest_alignment)); }
};
using Bytes = std::unique_ptr<std::byte, AlignedDelete>;

inline Bytes new_bytes(std::size_t size) {
    return Bytes(static_cast<std::byte*>(::operator new(size, std::align_val_t(widest_alignment))));
}

/// The size of `count` objects, with room for the arena's own rounding.
template <class T>
inline std::size_t size_of(std::size_t count) {
    static_assert(alignof(T) <= widest_alignment);
    if (count > std::numeric_limits<std::size_t>::max() / 4 / sizeof(T)) fail<std::bad_array_new_length>();
    return count * sizeof(T);
}

/// Memory that grows by chunks, so that what it has handed out never moves.
class Stack {
public:
    struct Mark {
        std::size_t chunks_used = 0;
        std::byte* top = nullptr;
    };

    ADJOIN_INLINE std::byte* take(std::size_t size, std::size_t alignment) {
        std::size_t padding = (0 - reinterpret_cast<std::uintptr_t>(top_)) & (alignment - 1);
        if (size + padding > static_cast<std::size_t>(end_ - top_)) {
            advance(size);
            padding = 0;
        }
        return std::exchange(top_, top_ + padding + size) + padding;
    }

    /// Undoes the last `take` of this size that had no padding.
    std::byte* give_back(std::size_t size) {
        if (top_ == begin_) rewind({used_ - 1, chunks_[used_ - 1].previous_top});
        return top_ -= size;
    }

    Mark mark() const { return {used_, top_}; }
    void rewind(Mark mark) {
        used_ = mark.chunks_used;
        top_ = mark.top;
        begin_ = used_ == 0 ? nullptr : chunks_[used_ - 1].bytes.get();
        end_ = used_ == 0 ? nullptr : begin_ + chunks_[used_ - 1].size;
    }

private:
    struct Chunk {
        Bytes bytes;
        std::size_t size = 0;
        std::byte* previous_top = nullptr;
    };

    ADJOIN_COLD void advance(std::size_t needed) {
        constexpr std::size_t smallest = std::size_t(1) << 18U;
        constexpr std::size_t most_doublings = 8;
        if (used_ == chunks_.size()) chunks_.emplace_back();
        Chunk& chunk = chunks_[used_];
        if (chunk.size < needed) {
            const std::size_t size = std::max(needed, smallest << std::min(used_, most_doublings));
            chunk.bytes = new_bytes(size);
            chunk.size = size;
        }
        chunk.previous_top = top_;
        rewind({used_ + 1, chunk.bytes.get()});
    }

    std::byte* top_ = nullptr;
    std::byte* begin_ = nullptr;
    std::byte* end_ = nullptr;
    std::size_t used_ = 0;
    std::vector<Chunk> chunks_;
};

/// What a thread keeps between calls, so that a second call allocates nothing.
struct Spare {
    Stack arrays, pushed;
};

/// Objects whose destructors the arena owes.
struct Owed {
    void* first = nullptr;
    std::size_t count = 0;
    void (*destroy)(void*, std::size_t) = nullptr;
};

template <class T>
inline Owed construct([[maybe_unused]] void* bytes, [[maybe_unused]] std::size_t count) {
    if constexpr (std::is_trivially_copyable_v<T>) {
        return {};
    } else {
        using Scalar = std::remove_all_extents_t<T>;
        const std::size_t scalars = count * sizeof(T) / sizeof(Scalar);
        for (std::size_t i = 0; i < scalars; ++i) detail::make_blank(static_cast<Scalar*>(bytes) + i);
        return {bytes, scalars,
                [](void* first, std::size_t made) { std::destroy_n(static_cast<Scalar*>(first), made); }};
    }
}

/// What precedes each allocation: the links of a ring that holds all that are not yet freed.
struct alignas(widest_alignment) Header {
    Header* previous = this;
    Header* next = this;
    Owed contents;
    std::size_t count = 0;
};

}  // namespace detail

class Arena {
public:
    /// Takes the thread's spare memory. A nested call finds none, and gets its own.
    Arena() : memory_(std::exchange(spare(), {})) {}
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;
    ~Arena() {
        while (live_.next != &live_) free(live_.next + 1);
        rewind({}, 0);
        memory_.pushed.rewind({});
        spare() = std::move(memory_);
    }

    /// Room for `count` objects until the enclosing Rewind ends. A negative count means none.
    template <class T, class Count>
    ADJOIN_INLINE T* reserve(Count count) {
        const std::size_t length = count > 0 ? static_cast<std::size_t>(count) : 0;
        // Even an empty array has an address, because null means that there is no shadow.
        void* bytes = memory_.arrays.take(std::max<std::size_t>(detail::size_of<T>(length), 1), alignof(T));
        if constexpr (!std::is_trivially_copyable_v<T>) owed_.emplace_back() = detail::construct<T>(bytes, length);
        return static_cast<T*>(bytes);
    }

    template <class T, class Count>
    T* zeros(Count count) {
        T* first = reserve<T>(count);
        if constexpr (std::is_trivially_copyable_v<T>)
            if (count > 0) std::memset(static_cast<void*>(first), 0, static_cast<std::size_t>(count) * sizeof(T));
        return first;
    }

    /// Room for `count` objects until `free`.
    template <class T>
    T* allocate(std::size_t count) {
        auto* header = new (detail::new_bytes(sizeof(detail::Header) + detail::size_of<T>(count)).release())
            detail::Header{&live_, live_.next, {}, count};
        live_.next = header->next->previous = header;
        header->contents = detail::construct<T>(header + 1, count);
        return static_cast<T*>(static_cast<void*>(header + 1));
    }

    template <class T>
    T* allocate_zeros(std::size_t count) {
        T* first = allocate<T>(count);
        std::memset(static_cast<void*>(first), 0, count * sizeof(T));
        return first;
    }

    /// How many objects `allocate` made room for.
    static std::size_t count_of(const void* first) { return (static_cast<const detail::Header*>(first) - 1)->count; }

    static void free(const void* first) {
        if (!first) return;
        auto* header = static_cast<detail::Header*>(const_cast<void*>(first)) - 1;
        header->previous->next = header->next;
        header->next->previous = header->previous;
        if (header->contents.destroy) header->contents.destroy(header->contents.first, header->contents.count);
        detail::AlignedDelete()(reinterpret_cast<std::byte*>(header));
    }

    /// Empties a shadow vector, but keeps its buffer for the reverse sweep.
    template <class T>
    void retain(std::vector<T>& vector) {
        if (vector.capacity() > 0) reserve<std::vector<T>>(1)->swap(vector);
    }

    template <class T>
    void push(T value) {
        std::memcpy(memory_.pushed.take(sizeof(T), 1), static_cast<const void*>(&value), sizeof(T));
    }

    template <class T>
    T pop() {
        T value;
        std::memcpy(static_cast<void*>(&value), memory_.pushed.give_back(sizeof(T)), sizeof(T));
        return value;
    }

    template <class T>
    T* cell_to_read(const T* address, T* shadow) {
        return cells<T>().to_read(address, shadow);
    }

    template <class T>
    T* cell_to_write(const T* address, T* /*shadow*/) {
        return cells<T>().to_write(address);
    }

    /// A cell to write that takes over the adjoint which the caller passed for it.
    template <class T>
    T* cell_to_seed(const T* address, T* shadow) {
        T* cell = cells<T>().to_write(address);
        if (shadow) *cell += std::exchange(*shadow, T(0));
        return cell;
    }

private:
    friend class Rewind;
    using AllCells = std::tuple<Cells<float>, Cells<double>, Cells<long double>>;

    static detail::Spare& spare() {
        ADJOIN_PER_THREAD detail::Spare memory;
        return memory;
    }

    template <class T>
    Cells<T>& cells() {
        if (!cells_) cells_ = std::make_unique<AllCells>();
        return std::get<Cells<T>>(*cells_);
    }

    ADJOIN_COLD void destroy_owed(std::size_t keep) {
        for (; owed_.size() > keep; owed_.pop_back())
            if (owed_.back().destroy) owed_.back().destroy(owed_.back().first, owed_.back().count);
    }

    void rewind(detail::Stack::Mark mark, std::size_t owed) {
        if (owed_.size() > owed) destroy_owed(owed);
        memory_.arrays.rewind(mark);
    }

    detail::Header live_;
    detail::Spare memory_;
    std::vector<detail::Owed> owed_;
    std::unique_ptr<AllCells> cells_;
};

/// Releases, at the end of its scope, what the arena has reserved since it began.
class Rewind {
public:
    explicit Rewind(Arena& arena) : arena_(arena), mark_(arena.memory_.arrays.mark()), owed_(arena.owed_.size()) {}
    Rewind(const Rewind&) = delete;
    Rewind& operator=(const Rewind&) = delete;
    ~Rewind() { arena_.rewind(mark_, owed_); }

private:
    Arena& arena_;
    detail::Stack::Mark mark_;
    std::size_t owed_;
};

}  // namespace adjoin
