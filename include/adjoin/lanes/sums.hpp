// Adjoints that all lanes add to.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <vector>

#include "../failure.hpp"
#include "../hints.hpp"
#include "../threads.hpp"
#include "values.hpp"

namespace adjoin {
inline namespace ADJOIN_LANES {

/// Blocks of zeros that a thread keeps between calls. Pages that are never touched cost no memory.
class ZeroBlocks {
public:
    static constexpr std::size_t usable_bytes = std::size_t(1) << 19U;
    static constexpr std::size_t alignment = 64;

    ZeroBlocks(const ZeroBlocks&) = delete;
    ZeroBlocks& operator=(const ZeroBlocks&) = delete;
    ~ZeroBlocks() {
        for (void* block : owned_) std::free(block);
    }

    ADJOIN_OUTLINE static void* take() {
        ZeroBlocks& pool = of_this_thread();
        if (pool.idle_.empty()) pool.add_block();
        void* block = pool.idle_.back();
        pool.idle_.pop_back();
        return block;
    }

    /// The block must be all zeros again.
    ADJOIN_OUTLINE static void give_back(void* block) { of_this_thread().idle_.push_back(block); }

private:
    ZeroBlocks() = default;

    static ZeroBlocks& of_this_thread() {
        ADJOIN_PER_THREAD ZeroBlocks pool;
        return pool;
    }

    void add_block() {
        // With this room, giving a block back cannot fail.
        idle_.reserve(owned_.size() + 1);
        std::size_t size = usable_bytes + alignment;
        void*& owned = owned_.emplace_back();
        void* block = owned = std::calloc(size, 1);
        if (!block) detail::fail<std::bad_alloc>();
        idle_.push_back(std::align(alignment, usable_bytes, block, size));
    }

    std::vector<void*> owned_, idle_;
};

/// Each lane gets its own sum, and they meet once, in `close`. Before the first element, or far past it,
/// the lanes are added at once. `add` calls nothing, because a call in an inner loop makes compilers
/// keep its vectors in memory.
template <class T>
class LaneSums {
public:
    explicit LaneSums(T* first) : first_(first), sums_(static_cast<Lanes<T>*>(ZeroBlocks::take())) {}
    LaneSums(const LaneSums&) = delete;
    LaneSums& operator=(const LaneSums&) = delete;
    ADJOIN_INLINE ~LaneSums() {
        for (std::size_t i = 0; i < count_; ++i) sums_[i] = Lanes<T>(0);
        ZeroBlocks::give_back(sums_);
    }

    ADJOIN_INLINE void add(T* target, Lanes<T> values, Mask mask) {
        const auto offset = static_cast<std::size_t>(target - first_);
        values = select(mask, values, Lanes<T>(0));
        if (!ADJOIN_LIKELY(offset < count_)) {
            if (offset >= ZeroBlocks::usable_bytes / sizeof(Lanes<T>)) {
                *target += total(values);
                return;
            }
            count_ = offset + 1;
        }
        sums_[offset] += values;
    }

    ADJOIN_INLINE void close() {
        // An element that got nothing may not be an adjoint at all, so it is left alone.
        for (std::size_t i = 0; i < count_; ++i)
            if (const T sum = total(sums_[i]); sum != 0) first_[i] += sum;
    }

private:
    T* first_;
    Lanes<T>* sums_;
    std::size_t count_ = 0;
};

}  // namespace ADJOIN_LANES
}  // namespace adjoin
