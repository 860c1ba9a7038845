// The raw memory of an arena.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "failure.hpp"
#include "hints.hpp"

namespace adjoin::detail {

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

/// Asks for the memory some way from an address. Processors are slow to see the streams in a recursion.
ADJOIN_INLINE void prefetch([[maybe_unused]] const void* address, [[maybe_unused]] std::ptrdiff_t distance) {
#if defined(__GNUC__)
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the place may be outside any object.
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) +
                                                     static_cast<std::uintptr_t>(distance)));
#endif
}
inline constexpr std::ptrdiff_t prefetch_distance = 2048;

/// Memory that grows by chunks, so that what it has handed out never moves.
class Stack {
public:
    static constexpr std::size_t smallest_chunk = std::size_t(1) << 18U;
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
        prefetch(top_, prefetch_distance);
        return std::exchange(top_, top_ + padding + size) + padding;
    }

    /// Undoes the last `take` of this size that had no padding.
    std::byte* give_back(std::size_t size) {
        if (top_ == begin_) rewind({used_ - 1, chunks_[used_ - 1].previous_top});
        prefetch(top_, -prefetch_distance);
        return top_ -= size;
    }

    /// How many are in use.
    std::size_t bytes() const {
        auto sum = static_cast<std::size_t>(top_ - begin_);
        for (std::size_t i = 1; i < used_; ++i)
            sum += static_cast<std::size_t>(chunks_[i].previous_top - chunks_[i - 1].bytes.get());
        return sum;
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
        constexpr std::size_t most_doublings = 8;
        if (used_ == chunks_.size()) chunks_.emplace_back();
        Chunk& chunk = chunks_[used_];
        if (chunk.size < needed) {
            const std::size_t size = std::max(needed, smallest_chunk << std::min(used_, most_doublings));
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

struct Stacks {
    Stack arrays, pushed;
    /// The bytes that pools have allocated.
    std::size_t pooled = 0;

    std::size_t bytes() const { return arrays.bytes() + pushed.bytes() + pooled; }
};

}  // namespace adjoin::detail
