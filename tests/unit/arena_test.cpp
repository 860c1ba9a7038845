#include <gtest/gtest.h>

#include <adjoin/runtime.hpp>
#include <array>

namespace adjoin {
namespace {

/// More doubles than the first few chunks hold.
constexpr int many = 300'000;

TEST(Arena, ArraysStayInPlaceAsChunksAreAdded) {
    Arena arena;
    std::vector<std::pair<double*, int>> arrays;
    for (const int length : {1, many / 10, 7, many, many / 10, 3 * many}) {
        arrays.emplace_back(arena.reserve<double>(length), length);
        std::fill_n(arrays.back().first, length, length);
    }
    for (const auto& [first, length] : arrays) EXPECT_EQ(std::count(first, first + length, length), length);
}

TEST(Arena, AlignsEachArray) {
    struct alignas(64) Wide {
        double value;
    };
    Arena arena;
    arena.reserve<char>(3);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(arena.reserve<Wide>(1)) % alignof(Wide), 0U);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(arena.allocate<Wide>(1)) % alignof(Wide), 0U);
}

TEST(Arena, EmptyArraysHaveAddressesAndHugeOnesThrow) {
    Arena arena;
    EXPECT_NE(arena.zeros<double>(0), nullptr);
    EXPECT_NE(arena.zeros<double>(-5), nullptr);
    EXPECT_THROW(arena.reserve<double>(std::numeric_limits<std::size_t>::max() / 8 + 2), std::bad_alloc);
}

TEST(Arena, PopsMixedSizesBackAcrossChunks) {
    Arena arena;
    for (int i = 0; i < many; ++i) {
        arena.push(i % 3 == 0);
        arena.push(0.5 * i);
    }
    for (int i = many - 1; i >= 0; --i) {
        ASSERT_EQ(arena.pop<double>(), 0.5 * i);
        ASSERT_EQ(arena.pop<bool>(), i % 3 == 0);
    }
}

TEST(Arena, StepsBackAndForthOverEachChunkBoundary) {
    Arena arena;
    arena.push(0L);
    for (long i = 1; i < many; ++i) {
        arena.push(-i);
        ASSERT_EQ(arena.pop<long>(), -i);
        ASSERT_EQ(arena.pop<long>(), i - 1);
        arena.push(i - 1);
        arena.push(i);
    }
}

TEST(Arena, RewindReusesMemoryAndZerosClearsIt) {
    Arena arena;
    auto* kept = arena.reserve<double>(1);
    *kept = 7;
    double* used = nullptr;
    {
        const Rewind rewind(arena);
        used = arena.reserve<double>(many);
        std::fill_n(used, many, 1);
    }
    EXPECT_EQ(arena.zeros<double>(many), used);
    EXPECT_EQ(std::count(used, used + many, 0), many);
    EXPECT_EQ(*kept, 7);
}

TEST(Arena, ANestedArenaLeavesTheOuterAlone) {
    Arena outer;
    auto* kept = outer.reserve<int>(1);
    *kept = 1;
    outer.push(2);
    {
        Arena inner;
        *inner.reserve<int>(1) = 3;
        inner.push(4);
    }
    EXPECT_EQ(*kept, 1);
    EXPECT_EQ(outer.pop<int>(), 2);
}

TEST(Arena, DestroysWhatItHoldsOnce) {
    using Owner = std::shared_ptr<int>;
    const Owner counted = std::make_shared<int>();
    {
        Arena arena;
        *arena.reserve<Owner>(1) = counted;
        *arena.allocate<Owner>(1) = counted;
        auto* freed = arena.allocate<Owner>(2);
        freed[1] = counted;
        {
            const Rewind rewind(arena);
            *arena.reserve<Owner>(1) = counted;
            EXPECT_EQ(counted.use_count(), 5);
        }
        EXPECT_EQ(counted.use_count(), 4);
        Arena::free(freed);
        EXPECT_EQ(counted.use_count(), 3);
    }
    EXPECT_EQ(counted.use_count(), 1);
}

TEST(Arena, AWrittenAddressGetsACellInPlaceOfItsShadow) {
    Arena arena;
    const std::array<double, 2> values{};
    double shadow = 5;
    EXPECT_EQ(arena.cell_to_read(&values.front(), &shadow), &shadow);
    double* cell = arena.cell_to_seed(&values.front(), &shadow);
    EXPECT_EQ(*cell, 5);
    EXPECT_EQ(shadow, 0);
    EXPECT_EQ(arena.cell_to_read(&values.front(), &shadow), cell);
    EXPECT_EQ(arena.cell_to_read(&values.back(), &shadow), &shadow);
}

}  // namespace
}  // namespace adjoin
