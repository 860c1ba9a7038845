// Replaces the global allocator with one that counts. Include it in one file of a program.
#pragma once

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace test {

inline long live_allocations = 0;
inline std::size_t live_bytes = 0, peak_bytes = 0;
/// How many more allocations succeed; negative for all.
inline long allocations_left = -1;

inline void* allocate(std::size_t size, std::size_t alignment) {
    const bool is_last = allocations_left == 0;
    if (allocations_left >= 0) --allocations_left;
    if (is_last) throw std::bad_alloc();
    void* bytes = std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
    if (!bytes) throw std::bad_alloc();
    ++live_allocations;
    peak_bytes = std::max(peak_bytes, live_bytes += malloc_usable_size(bytes));
    return bytes;
}

inline void release(void* bytes) {
    if (bytes) --live_allocations;
    live_bytes -= malloc_usable_size(bytes);
    std::free(bytes);
}

/// The most bytes that `work` has allocated at one time.
template <class Work>
double peak_of(const Work& work) {
    const std::size_t before = peak_bytes = live_bytes;
    work();
    return static_cast<double>(peak_bytes - before);
}

}  // namespace test

// NOLINTBEGIN(misc-definitions-in-headers, readability-inconsistent-declaration-parameter-name): none may be inline.
void* operator new(std::size_t size) { return test::allocate(size, __STDCPP_DEFAULT_NEW_ALIGNMENT__); }
void* operator new(std::size_t size, std::align_val_t to) { return test::allocate(size, static_cast<std::size_t>(to)); }
void operator delete(void* bytes) noexcept { test::release(bytes); }
void operator delete(void* bytes, std::size_t /*size*/) noexcept { test::release(bytes); }
void operator delete(void* bytes, std::align_val_t /*to*/) noexcept { test::release(bytes); }
// NOLINTEND(misc-definitions-in-headers, readability-inconsistent-declaration-parameter-name)
