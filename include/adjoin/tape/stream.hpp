// The bytes of a tape's entries, in chunks that are kept from one recording to the next.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <vector>

#include "../hints.hpp"
#include "../stack.hpp"

namespace adjoin::active {

// Entries are packed without padding, so every access is a copy of bytes.
template <class T>
ADJOIN_INLINE void put(std::byte*& at, const T& value) {
    std::memcpy(at, static_cast<const void*>(&value), sizeof(T));
    at += sizeof(T);
}

template <class T>
ADJOIN_INLINE T take(const std::byte*& at) {
    T value;
    std::memcpy(static_cast<void*>(&value), at, sizeof(T));
    at += sizeof(T);
    return value;
}

template <class T, class Byte>
ADJOIN_INLINE T take_back(Byte*& at) {
    T value;
    at -= sizeof(T);
    std::memcpy(static_cast<void*>(&value), at, sizeof(T));
    return value;
}

/// No entry crosses from one chunk into the next.
class Stream {
public:
    static constexpr std::size_t chunk_size = std::size_t(1) << 20U;
    struct Mark {
        std::size_t chunk = 0;
        std::size_t offset = 0;
    };

    ADJOIN_BODY bool has_room(std::size_t bytes) const { return limit_ - top_ >= static_cast<std::ptrdiff_t>(bytes); }
    ADJOIN_BODY std::byte* top() const { return top_; }
    ADJOIN_BODY void set_top(std::byte* top) {
        detail::prefetch(top, detail::prefetch_distance);
        top_ = top;
    }

    /// Makes `has_room` hold for this many bytes.
    void make_room(std::size_t bytes) {
        if (!chunks_.empty() && mark().offset + bytes <= chunk_size) return rewind(mark());
        const std::size_t next = chunks_.empty() ? 0 : current_ + 1;
        // NOLINTNEXTLINE(modernize-make-unique): that would touch every page.
        if (next == chunks_.size()) chunks_.push_back({std::unique_ptr<std::byte[]>(new std::byte[chunk_size])});
        if (next > 0) {
            chunks_[current_].used = mark().offset;
            chunks_[next].bytes_before = size();
        }
        rewind({next, 0});
    }

    /// Makes `has_room` fail until `make_room`, so that the common path needs no other test.
    void close() { limit_ = top_; }

    Mark mark() const {
        return chunks_.empty() ? Mark()
                               : Mark{current_, static_cast<std::size_t>(top_ - chunks_[current_].bytes.get())};
    }

    void rewind(Mark mark) {
        if (chunks_.empty()) return;
        current_ = mark.chunk;
        top_ = chunks_[current_].bytes.get() + mark.offset;
        limit_ = chunks_[current_].bytes.get() + chunk_size;
    }

    std::size_t size() const { return chunks_.empty() ? 0 : chunks_[current_].bytes_before + mark().offset; }
    std::size_t capacity() const { return chunks_.size() * chunk_size; }

    /// Calls `visit(begin, end)` for each piece between two marks, the last piece first.
    template <class Visit>
    void backwards(Mark from, Mark to, const Visit& visit) const {
        if (chunks_.empty()) return;
        for (std::size_t i = from.chunk + 1; i-- > to.chunk;) {
            std::byte* bytes = chunks_[i].bytes.get();
            visit(bytes + (i == to.chunk ? to.offset : 0), bytes + (i == from.chunk ? from.offset : chunks_[i].used));
        }
    }

private:
    struct Chunk {
        std::unique_ptr<std::byte[]> bytes;
        std::size_t used = 0;
        std::size_t bytes_before = 0;
    };

    std::byte* top_ = nullptr;
    std::byte* limit_ = nullptr;
    std::size_t current_ = 0;
    std::vector<Chunk> chunks_;
};

}  // namespace adjoin::active
