// Blocks of zeros that a thread keeps between calls. Pages that are never touched cost no memory.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "failure.hpp"
#include "hints.hpp"
#include "threads.hpp"

namespace adjoin {

class ZeroBlocks {
public:
    static constexpr std::size_t usable_bytes = std::size_t(1) << 20U;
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

    /// Frees the blocks that are not in use.
    static void release() {
        ZeroBlocks& pool = of_this_thread();
        if (pool.idle_.size() != pool.owned_.size()) return;
        for (void* block : std::exchange(pool.owned_, {})) std::free(block);
        pool.idle_ = std::vector<void*>();
    }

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

}  // namespace adjoin
