// The old contents of memory that is about to be overwritten.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

namespace adjoin::detail {

/// A set of bytes, as a sparse table of chunks. Emptying it takes no time.
class ByteSet {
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
    void add(const std::byte* first, std::size_t size, const Visit& visit) {
        const auto start = reinterpret_cast<std::uintptr_t>(first);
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
        std::size_t at = static_cast<std::size_t>((number / 16 * 0x9E3779B97F4A7C15ULL >> 32U) * 16 + number % 16);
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

/// Copies of ranges, one after another in pages. A position counts bytes from the start.
class UndoLog {
public:
    void reset() {
        end_ = 0;
        seen_.reset();
    }
    std::size_t end() const { return end_; }
    void truncate(std::size_t position) { end_ = position; }
    /// Forgets what has been saved, so that the next `save` of any byte copies it again.
    void forget() { seen_.clear(); }
    std::size_t index_bytes() const { return seen_.bytes(); }

    /// Copies those bytes of a range that have not been saved since `forget`.
    void save(void* address, std::size_t size) { save(static_cast<std::byte*>(address), address, size); }

    /// Puts back all that was saved from a position on.
    void restore(std::size_t from) {
        for_each(from, end_,
                 [](std::byte* address, std::byte* data, std::size_t size) { std::memcpy(address, data, size); });
    }

    /// Takes the saved ranges as they are now.
    void refresh() {
        for_each(0, end_,
                 [](std::byte* address, std::byte* data, std::size_t size) { std::memcpy(data, address, size); });
    }

    /// Rewrites the log from a position on. `visit(copy)` calls `copy(from, to)` for its stretches in order, and
    /// `forget` between those that are not to be joined. Each page is reused as soon as it has been read.
    template <class Visit>
    void rewrite(std::size_t start, const Visit& visit) {
        const std::size_t first_page = start / page_size;
        Pages old(pages_.size());
        for (std::size_t i = first_page; i * page_size < end_; ++i) old[i].swap(pages_[i]);
        end_ = start;
        if (start % page_size != 0) std::memcpy(page(first_page), old[first_page].get(), start % page_size);
        std::size_t done = first_page;
        visit([&](std::size_t from, std::size_t to) {
            for (std::size_t at = from; at < to;) {
                for (; done < at / page_size; ++done) idle_.push_back(std::move(old[done]));
                at = visit_entry(
                    old, at, [&](std::byte* address, std::byte* data, std::size_t size) { save(address, data, size); });
            }
        });
        for (auto& left : old)
            if (left) idle_.push_back(std::move(left));
    }

private:
    static constexpr std::size_t page_size = std::size_t(1) << 15U;
    struct Header {
        std::byte* address;
        std::size_t size;
    };
    using Page = std::array<std::byte, page_size>;
    using Pages = std::vector<std::unique_ptr<Page>>;

    /// Every entry is a whole number of headers long, so that one always fits at the end of a page.
    static std::size_t rounded(std::size_t size) {
        return (size + sizeof(Header) - 1) / sizeof(Header) * sizeof(Header);
    }

    std::byte* page(std::size_t number) {
        if (number >= pages_.size()) pages_.resize(number + 1);
        if (!pages_[number]) {
            // NOLINTNEXTLINE(modernize-make-unique): that would fill the page with zeros.
            if (idle_.empty()) idle_.push_back(std::unique_ptr<Page>(new Page));
            pages_[number] = std::move(idle_.back());
            idle_.pop_back();
        }
        return pages_[number]->data();
    }

    void save(std::byte* address, const void* data, std::size_t size) {
        seen_.add(address, size, [&](std::size_t offset, std::size_t count) {
            append(address + offset, static_cast<const std::byte*>(data) + offset, count);
        });
    }

    void append(std::byte* address, const std::byte* data, std::size_t size) {
        for (std::size_t done = 0; done < size;) {
            std::byte* place = page(end_ / page_size) + end_ % page_size;
            const Header header = {address + done,
                                   std::min(size - done, page_size - end_ % page_size - sizeof(Header))};
            std::memcpy(place, &header, sizeof header);
            std::memcpy(place + sizeof header, data + done, header.size);
            end_ += sizeof header + rounded(header.size);
            done += header.size;
        }
    }

    template <class Visit>
    static std::size_t visit_entry(const Pages& pages, std::size_t at, const Visit& visit) {
        std::byte* place = pages[at / page_size]->data() + at % page_size;
        Header header{};
        std::memcpy(&header, place, sizeof header);
        visit(header.address, place + sizeof header, header.size);
        return at + sizeof header + rounded(header.size);
    }

    template <class Visit>
    void for_each(std::size_t from, std::size_t to, const Visit& visit) {
        while (from < to) from = visit_entry(pages_, from, visit);
    }

    Pages pages_, idle_;
    std::size_t end_ = 0;
    ByteSet seen_;
};

}  // namespace adjoin::detail
