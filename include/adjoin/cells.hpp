// Adjoints found by address, for memory of the caller's that a function overwrites.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <unordered_map>

namespace adjoin {

/// One cell for each address that has been written. Pages are made as they are touched.
template <class T>
class Cells {
public:
    /// The cell for a value that is being written.
    T* to_write(const T* address) {
        Page& page = page_of(address);
        page.written.set(place_of(address));
        return &page.cells[place_of(address)];
    }

    /// The adjoint of a value that is being read: the cell if it was written, else its own shadow.
    T* to_read(const T* address, T* shadow) {
        Page* page = find(address);
        if (page && page->written[place_of(address)]) return &page->cells[place_of(address)];
        return shadow ? shadow : &discarded_;
    }

private:
    static constexpr std::size_t page_length = 512;
    struct Page {
        std::array<T, page_length> cells{};
        std::bitset<page_length> written;
    };

    static std::uintptr_t number_of(const T* address) { return reinterpret_cast<std::uintptr_t>(address) / sizeof(T); }
    static std::size_t place_of(const T* address) { return number_of(address) % page_length; }

    Page* find(const T* address) {
        const auto found = pages_.find(number_of(address) / page_length);
        return found == pages_.end() ? nullptr : &found->second;
    }
    Page& page_of(const T* address) { return pages_[number_of(address) / page_length]; }

    std::unordered_map<std::uintptr_t, Page> pages_;
    T discarded_ = 0;
};

}  // namespace adjoin
