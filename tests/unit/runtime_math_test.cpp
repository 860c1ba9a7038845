#include <gtest/gtest.h>

#include <adjoin/lanes.hpp>
#include <numbers>

namespace adjoin {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

TEST(Scale, ZeroBeatsInfinityAndNan) {
    for (const double other : {infinity, -infinity, nan, 3.0}) {
        EXPECT_EQ(scale(0.0, other), 0);
        EXPECT_EQ(scale(other, -0.0), 0);
        EXPECT_EQ(total(scale(splat(0.0), splat(other))), 0);
        EXPECT_EQ(total(scale(splat(other), splat(0.0))), 0);
    }
}

TEST(Scale, IsOtherwiseAProduct) {
    EXPECT_EQ(scale(2.0F, -3.0F), -6);
    EXPECT_EQ(scale(2.0, infinity), infinity);
    EXPECT_TRUE(std::isnan(scale(2.0, nan)));
    EXPECT_EQ(scale(splat(2.0), splat(-3.0))[lane_count - 1], -6);
    EXPECT_TRUE(std::isnan(scale(splat(nan), splat(2.0))[0]));
}

TEST(Sign, IsZeroAtZeroAndKeepsNan) {
    EXPECT_EQ(sign(-infinity), -1);
    EXPECT_EQ(sign(0.0), 0);
    EXPECT_EQ(sign(1e-310), 1);
    EXPECT_TRUE(std::isnan(sign(nan)));
}

TEST(Digamma, MatchesClosedForms) {
    using std::numbers::egamma, std::numbers::ln2, std::numbers::pi;
    EXPECT_NEAR(digamma(0.5), -egamma - 2 * ln2, 1e-15);
    EXPECT_NEAR(digamma(-0.5), 2 - egamma - 2 * ln2, 1e-15);
    EXPECT_NEAR(digamma(-0.75), 4.0 / 3 - egamma - pi / 2 - 3 * ln2, 1e-14);
    double harmonic = 0;
    for (int n = 1; n <= 40; ++n) {
        EXPECT_NEAR(digamma<double>(n), harmonic - egamma, 1e-14) << n;
        harmonic += 1.0 / n;
    }
}

TEST(Digamma, IsNanAtItsPoles) {
    for (const double pole : {0.0, -1.0, -1e30, -infinity}) EXPECT_TRUE(std::isnan(digamma(pole))) << pole;
}

}  // namespace
}  // namespace adjoin
