#include <gtest/gtest.h>

#include <adjoin/lanes.hpp>
#include <limits>

namespace adjoin {
namespace {

/// 1, 2 and so on.
Lanes<double> counting() { return convert<double>(ramp(1, 1)); }
constexpr double counted = lane_count * (lane_count + 1) / 2.0;

TEST(Lanes, PresentStopsAtTheEndOfTheLoop) {
    constexpr int largest = std::numeric_limits<int>::max();
    EXPECT_TRUE(all(present(3, 3 + lane_count)));
    EXPECT_EQ(bits_of(present(largest - 1, largest)), 1U);
    EXPECT_FALSE(any(present(3, 3)));
}

TEST(Lanes, MaskedLanesTouchNoMemory) {
    double value = 5;
    const Mask first = present(0, 1);
    const Lanes<double*> pointers = select(first, splat(&value), Lanes<double*>(nullptr));
    EXPECT_EQ(total(gather(pointers, first)), 5);
    scatter_add(pointers, counting(), first);
    EXPECT_EQ(value, 6);
}

TEST(Lanes, ScatterAddsEveryLaneOfARepeatedAddress) {
    double value = 0;
    scatter_add(splat(&value), counting(), Mask(true));
    EXPECT_EQ(value, counted);
}

TEST(LaneSums, AddMaskedLanesAsTheyGrow) {
    std::vector<double> adjoints(10, 1);
    LaneSums<double> sums(adjoints.data());
    sums.add(&adjoints[1], counting(), Mask(true));
    sums.add(&adjoints[9], counting(), present(0, 1));
    sums.add(&adjoints[1], counting(), Mask(true));
    sums.add(&adjoints[2], std::numeric_limits<double>::quiet_NaN(), Mask(false));
    sums.close();
    EXPECT_EQ(adjoints, (std::vector<double>{1, 1 + 2 * counted, 1, 1, 1, 1, 1, 1, 1, 2}));
}

TEST(LaneSums, ReachAddressesBeforeTheFirstAndFarPastIt) {
    std::vector<double> adjoints(1'000'000);
    LaneSums<double> sums(&adjoints[1]);
    sums.add(&adjoints.front(), counting(), Mask(true));
    sums.add(&adjoints.back(), counting(), present(0, 1));
    sums.close();
    EXPECT_EQ(adjoints.front(), counted);
    EXPECT_EQ(adjoints.back(), 1);
}

}  // namespace
}  // namespace adjoin
