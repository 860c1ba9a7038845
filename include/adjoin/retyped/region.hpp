// Memory of the caller's whose length is unknown, as retyped code sees it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "../stack.hpp"
#include "numbers.hpp"

namespace adjoin::retyped {

inline std::uintptr_t address_of(const volatile void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

[[noreturn]] inline void cannot_follow(const char* what) {
    detail::fail<std::domain_error>(std::string("adjoin: the tape cannot follow ") + what);
}

/// Tells types apart without RTTI.
template <class T>
const void* type_key() {
    static char key;
    return &key;
}

/// Note [Regions]
/// Nothing says how long `const double* x` is, so it cannot be copied up front. Retyped code has a `Pointer` in its
/// place, which is a region and an index. A region makes the twin of an element, its *cell*, at the first access.
/// Cells never move, but they are not in order: only a `Pointer` may step from one to the next.
class Region {
public:
    Region(const void* first, std::size_t stride, std::size_t cell_size, const void* type)
        : first_(address_of(first)), stride_(stride), cell_size_(cell_size), type_(type) {}
    Region(const Region&) = delete;
    Region& operator=(const Region&) = delete;
    virtual ~Region() = default;

    ADJOIN_BODY void* at(std::ptrdiff_t index) {
        const auto place = static_cast<std::size_t>(index - low_);
        return ADJOIN_LIKELY(place < count_ && cells_[place]) ? cells_[place] : miss(index);
    }

    /// Where the caller has an element.
    std::uintptr_t address(std::ptrdiff_t index) const { return first_ + static_cast<std::uintptr_t>(index) * stride_; }
    std::size_t stride() const { return stride_; }
    std::size_t cell_size() const { return cell_size_; }
    const void* type() const { return type_; }

    void*& slot(std::ptrdiff_t index) {
        if (cells_.empty()) low_ = index;
        if (index < low_) {
            const std::ptrdiff_t more = std::max(low_ - index, static_cast<std::ptrdiff_t>(count_));
            cells_.insert(cells_.begin(), static_cast<std::size_t>(more), nullptr);
            low_ -= more;
        }
        const auto place = static_cast<std::size_t>(index - low_);
        if (place >= cells_.size()) cells_.resize(place + 1 + place / 2);
        count_ = cells_.size();
        return cells_[place];
    }

    /// Whether the cells from an index on lie side by side.
    bool are_adjacent(std::ptrdiff_t index, std::size_t count) {
        bool all = true;
        for (std::size_t i = 0; i < count; ++i)
            all =
                address_of(at(index + static_cast<std::ptrdiff_t>(i))) == address_of(at(index)) + i * cell_size_ && all;
        return all;
    }

    /// Copies of cells that do lie side by side.
    void* copy_of(std::ptrdiff_t index, std::size_t count) {
        if (is_writable()) cannot_follow("the caller's memory when it is written both whole and by elements");
        reserve(count);
        void* first = nullptr;
        for (std::ptrdiff_t i = index; i < index + static_cast<std::ptrdiff_t>(count); ++i) {
            void* copy = std::memcpy(allocate(i), at(i), cell_size_);
            if (i == index) first = copy;
        }
        return first;
    }

    /// Has the next cells that are made lie side by side.
    void reserve(std::size_t count) {
        constexpr std::size_t most = 4096;
        if (!blocks_.empty() && blocks_.back()->capacity - blocks_.back()->indices.size() >= count) return;
        const std::size_t capacity =
            std::max(count, blocks_.empty() ? 1 : std::min(2 * blocks_.back()->capacity, most));
        blocks_.push_back(std::make_unique<Block>(*this, capacity));
    }

    /// The region and the index of the cell that holds an address, and the offset in it. The region is null if there is
    /// none.
    struct Place {
        Region* region = nullptr;
        std::ptrdiff_t index = 0;
        std::size_t offset = 0;
    };
    static Place find(const void* pointer) {
        auto after = all_blocks().upper_bound(address_of(pointer));
        if (after == all_blocks().begin()) return {};
        const auto& [begin, block] = *--after;
        const std::size_t offset = address_of(pointer) - begin;
        const std::size_t size = block->region.cell_size_;
        if (offset / size >= block->indices.size()) return {};
        return {&block->region, block->indices[offset / size], offset % size};
    }

    /// The same memory as elements of another type, the first of which starts `offset` bytes into cell 0.
    template <class T>
    Region* seen_as(std::size_t offset);

    virtual bool is_writable() const = 0;

protected:
    virtual void* fetch(std::ptrdiff_t index) = 0;

    template <class Visit>
    void for_each_cell(const Visit& visit) const {
        for (std::size_t place = 0; place < count_; ++place)
            if (cells_[place]) visit(low_ + static_cast<std::ptrdiff_t>(place));
    }

    /// Raw room for a cell.
    ADJOIN_BODY void* allocate(std::ptrdiff_t index) {
        if (blocks_.empty() || blocks_.back()->indices.size() == blocks_.back()->capacity) reserve(1);
        Block& block = *blocks_.back();
        block.indices.push_back(index);
        return block.bytes.get() + (block.indices.size() - 1) * cell_size_;
    }

private:
    struct Block {
        Region& region;
        std::size_t capacity;
        detail::Bytes bytes;
        std::vector<std::ptrdiff_t> indices;

        Block(Region& owner, std::size_t count)
            : region(owner), capacity(count), bytes(detail::new_bytes(count * owner.cell_size_)) {
            indices.reserve(count);
            all_blocks()[address_of(bytes.get())] = this;
        }
        Block(const Block&) = delete;
        Block& operator=(const Block&) = delete;
        ~Block() { all_blocks().erase(address_of(bytes.get())); }
    };

    static std::map<std::uintptr_t, const Block*>& all_blocks() {
        thread_local std::map<std::uintptr_t, const Block*> blocks;
        return blocks;
    }

    ADJOIN_OUTLINE void* miss(std::ptrdiff_t index) {
        void* cell = fetch(index);
        const auto place = static_cast<std::size_t>(index - low_);
        return (place < count_ ? cells_[place] : slot(index)) = cell;
    }

    std::ptrdiff_t low_ = 0;
    std::size_t count_ = 0;
    std::vector<void*> cells_;
    std::uintptr_t first_;
    std::size_t stride_, cell_size_;
    const void* type_;
    std::vector<std::unique_ptr<Block>> blocks_;
    std::map<std::pair<const void*, std::size_t>, std::unique_ptr<Region>> views_;
};

/// Structs of numbers seen as an array of numbers, or the other way round.
class View : public Region {
public:
    // A number's twin is twice its size, and so is that of a struct of them.
    View(Region& whole, std::size_t offset, std::size_t size, const void* type)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only ever compared.
        : Region(reinterpret_cast<const void*>(whole.address(0) + offset / 2), std::max<std::size_t>(size / 2, 1), size,
                 type),
          whole_(whole),
          offset_(offset) {}

    bool is_writable() const override { return whole_.is_writable(); }

private:
    void* fetch(std::ptrdiff_t index) override {
        const auto unit = static_cast<std::ptrdiff_t>(whole_.cell_size());
        const auto size = static_cast<std::ptrdiff_t>(cell_size());
        const std::ptrdiff_t start = static_cast<std::ptrdiff_t>(offset_) + index * size;
        const std::ptrdiff_t within = (start % unit + unit) % unit;
        const std::ptrdiff_t first = (start - within) / unit;
        const auto count = static_cast<std::size_t>((within + size + unit - 1) / unit);
        whole_.reserve(count);
        void* cells = whole_.are_adjacent(first, count) ? whole_.at(first) : whole_.copy_of(first, count);
        return static_cast<std::byte*>(cells) + within;
    }

    Region& whole_;
    std::size_t offset_;
};

template <class T>
Region* Region::seen_as(std::size_t offset) {
    if (type_ == type_key<T>() && offset == 0) return this;
    std::unique_ptr<Region>& view = views_[{type_key<T>(), offset}];
    if (!view) view = std::make_unique<View>(*this, offset, sizeof(T), type_key<T>());
    return view.get();
}

}  // namespace adjoin::retyped
