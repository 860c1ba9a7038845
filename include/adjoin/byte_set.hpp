// Which bytes have been saved already.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace adjoin::detail {

/// A sparse table of chunks. Emptying it takes no time.
class ByteTable {
public:
    void clear() {
        ++epoch_;
        used_ = 0;
    }
    void reset() {
        clear();
        most_used_ = 0;
    }
    /// About what the table has needed since `reset`.
    std::size_t bytes() const { return 2 * most_used_ * sizeof(Chunk); }

    /// Adds a range, and calls `visit(offset, size)` for each run in it that is new.
    template <class Visit>
    void add(std::uintptr_t start, std::size_t size, const Visit& visit) {
        std::size_t run = 0;
        const auto end_run = [&](std::size_t at) {
            if (run > 0) visit(at - run, run);
            run = 0;
        };
        Chunk* chunk = nullptr;
        for (std::size_t at = 0; at < size;) {
            const std::uintptr_t address = start + at;
            if (!chunk || address % chunk_size == 0) chunk = &find(address / chunk_size);
            const std::size_t skipped = address % word_size;
            const std::size_t count = std::min<std::size_t>(word_size - skipped, size - at);
            const std::uint64_t mask = ~std::uint64_t(0) >> (word_size - count) << skipped;
            std::uint64_t& word = chunk->words[address % chunk_size / word_size];
            const std::uint64_t known = word & mask;
            word |= mask;
            if (known == 0) run += count;
            if (known == mask) end_run(at);
            for (std::size_t i = 0; known != 0 && known != mask && i < count; ++i) {
                if ((known >> (skipped + i) & 1U) != 0)
                    end_run(at + i);
                else
                    ++run;
            }
            at += count;
        }
        end_run(size);
    }

private:
    static constexpr std::size_t word_size = 64;
    static constexpr std::size_t chunk_size = 512;
    struct Chunk {
        std::uintptr_t number = 0;
        std::uint64_t epoch = 0;
        std::array<std::uint64_t, chunk_size / word_size> words{};
    };

    Chunk& place_of(std::uintptr_t number) {
        // Neighbouring chunks stay neighbours in the table, in groups of sixteen.
        auto at = static_cast<std::size_t>((number / 16 * 0x9E3779B97F4A7C15ULL >> 32U) * 16 + number % 16);
        for (;; at += 17) {
            Chunk& chunk = chunks_[at & (chunks_.size() - 1)];
            if (chunk.epoch != epoch_ || chunk.number == number) return chunk;
        }
    }

    Chunk& find(std::uintptr_t number) {
        if (4 * (used_ + 1) > 3 * chunks_.size()) grow();
        Chunk& chunk = place_of(number);
        if (chunk.epoch != epoch_) {
            chunk = {number, epoch_, {}};
            most_used_ = std::max(most_used_, ++used_);
        }
        return chunk;
    }

    void grow() {
        std::vector<Chunk> old(std::max<std::size_t>(2 * chunks_.size(), 64));
        old.swap(chunks_);
        for (const Chunk& chunk : old)
            if (chunk.epoch == epoch_) place_of(chunk.number) = chunk;
    }

    std::vector<Chunk> chunks_;
    std::uint64_t epoch_ = 1;
    std::size_t used_ = 0, most_used_ = 0;
};

/// Most steps sweep a few arrays once, so ranges are only listed until one may meet another, and the table is needed.
class ByteSet {
public:
    void clear() {
        table_.clear();
        listed_.clear();
        hulls_.clear();
        is_tabled_ = false;
    }
    void reset() {
        clear();
        table_.reset();
    }
    std::size_t bytes() const { return table_.bytes() + listed_.size() * sizeof(Range); }

    /// Adds a range, and calls `visit(offset, size)` for each run in it that is new.
    template <class Visit>
    void add(const std::byte* first, std::size_t size, const Visit& visit) {
        const auto start = reinterpret_cast<std::uintptr_t>(first);
        if (!is_tabled_ && list({start, start + size})) return visit(std::size_t(0), size);
        for (const Range& range : listed_)
            table_.add(range.start, range.end - range.start, [](std::size_t, std::size_t) {});
        listed_.clear();
        is_tabled_ = true;
        table_.add(start, size, visit);
    }

private:
    struct Range {
        std::uintptr_t start, end;
    };

    bool list(Range range) {
        constexpr std::size_t most_hulls = 8;
        constexpr std::uintptr_t widest_gap = 4096;
        Range* nearby = nullptr;
        for (Range& hull : hulls_) {
            if (range.start < hull.end && hull.start < range.end) return false;
            if (range.start - hull.end <= widest_gap || hull.start - range.end <= widest_gap) nearby = &hull;
        }
        if (nearby)
            *nearby = {std::min(nearby->start, range.start), std::max(nearby->end, range.end)};
        else if (hulls_.size() < most_hulls)
            hulls_.push_back(range);
        else
            return false;
        if (!listed_.empty() && listed_.back().end == range.start)
            listed_.back().end = range.end;
        else
            listed_.push_back(range);
        return true;
    }

    ByteTable table_;
    /// Each listed range lies within a hull.
    std::vector<Range> listed_, hulls_;
    bool is_tabled_ = false;
};

}  // namespace adjoin::detail
