// The old contents of memory that is about to be overwritten.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <memory>
#include <vector>

#include "byte_set.hpp"

namespace adjoin::detail {

/// Copies of ranges, one after another in pages. A position counts bytes from the start.
class UndoLog {
public:
    void reset() {
        truncate(0);
        seen_.reset();
    }
    std::size_t end() const { return end_; }
    void truncate(std::size_t position) { last_ = end_ = position; }
    /// Forgets what has been saved, so that the next `save` of any byte copies it again.
    void forget() {
        seen_.clear();
        last_ = end_;
    }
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
        truncate(start);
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

    /// Elements that are saved one by one, in order, share a header.
    bool extend_last(const std::byte* address, const std::byte* data, std::size_t size) {
        if (last_ == end_) return false;
        std::byte* place = page(last_ / page_size) + last_ % page_size;
        Header header{};
        std::memcpy(&header, place, sizeof header);
        if (header.address + header.size != address ||
            last_ % page_size + sizeof header + header.size + size > page_size)
            return false;
        std::memcpy(place + sizeof header + header.size, data, size);
        header.size += size;
        std::memcpy(place, &header, sizeof header);
        end_ = last_ + sizeof header + rounded(header.size);
        return true;
    }

    void append(std::byte* address, const std::byte* data, std::size_t size) {
        if (extend_last(address, data, size)) return;
        for (std::size_t done = 0; done < size;) {
            last_ = end_;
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
    /// The end, and the start of the entry before it if that may still grow.
    std::size_t end_ = 0, last_ = 0;
    ByteSet seen_;
};

}  // namespace adjoin::detail
