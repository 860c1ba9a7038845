// Replaces the global allocator with one that counts. Include it in one file of a program.
#pragma once

#include <cstdlib>
#include <new>

namespace test {

inline long live_allocations = 0;

inline void* allocate(std::size_t size, std::size_t alignment) {
    void* bytes = std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
    if (!bytes) throw std::bad_alloc();
    ++live_allocations;
    return bytes;
}

inline void release(void* bytes) {
    if (bytes) --live_allocations;
    std::free(bytes);
}

}  // namespace test

// NOLINTBEGIN(misc-definitions-in-headers, readability-inconsistent-declaration-parameter-name): none may be inline.
void* operator new(std::size_t size) { return test::allocate(size, __STDCPP_DEFAULT_NEW_ALIGNMENT__); }
void* operator new(std::size_t size, std::align_val_t to) { return test::allocate(size, static_cast<std::size_t>(to)); }
void operator delete(void* bytes) noexcept { test::release(bytes); }
void operator delete(void* bytes, std::size_t /*size*/) noexcept { test::release(bytes); }
void operator delete(void* bytes, std::align_val_t /*to*/) noexcept { test::release(bytes); }
// NOLINTEND(misc-definitions-in-headers, readability-inconsistent-declaration-parameter-name)
