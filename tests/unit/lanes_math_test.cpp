// Math in lanes against the scalar library in long double, over the whole range.
#include <gtest/gtest.h>

#include <adjoin/lanes.hpp>
#include <cstring>
#include <limits>
#include <random>

namespace adjoin {
namespace {

using Limits = std::numeric_limits<double>;

std::vector<double> arguments() {
    std::vector<double> all = {Limits::quiet_NaN()};
    for (const double size : {0.0, Limits::denorm_min(), Limits::min(), 0.5, 0.6, 1.0, 2.0, 20.0, 709.7, 709.8, 745.0,
                              746.0, Limits::max(), Limits::infinity()})
        all.insert(all.end(), {size, -size});
    std::mt19937_64 random(1);
    for (int i = 0; i < 2000; ++i) {
        const std::uint64_t bits = random();
        std::memcpy(&all.emplace_back(), &bits, sizeof bits);
        for (const double reach : {1.0, 30.0, 800.0})
            all.push_back(std::uniform_real_distribution(-reach, reach)(random));
    }
    return all;
}

/// Within four units in the last place, and the same where that is NaN, infinite or zero.
testing::AssertionResult agrees(double got, long double exact) {
    const auto want = static_cast<double>(exact);
    const double unit =
        std::max(std::ldexp(Limits::epsilon(), std::isnormal(want) ? std::ilogb(want) : -1022), Limits::denorm_min());
    const bool holds = std::isnan(want) ? std::isnan(got)
                                        : std::signbit(got) == std::signbit(want) &&
                                              (got == want || std::abs(got - exact) <= 4 * unit);
    return holds ? testing::AssertionSuccess() : testing::AssertionFailure() << "got " << got << ", want " << want;
}

template <class InLanes, class Exact>
void check(const char* name, const InLanes& in_lanes, const Exact& exact) {
    const std::vector<double> all = arguments();
    const auto window = [&](std::size_t first) {
        return Wide<double>::generate([&](int lane) { return all[(first + lane) % all.size()]; });
    };
    const auto compare = [&](std::size_t first, std::size_t second) {
        const Wide<double> a = window(first);
        const Wide<double> b = window(second);
        const Wide<double> got = in_lanes(a, b);
        for (int lane = 0; lane < wide; ++lane)
            ASSERT_TRUE(agrees(got[lane], exact(a[lane], b[lane]))) << name << " at " << a[lane] << ", " << b[lane];
    };
    constexpr std::size_t special = 30;
    for (std::size_t first = 0; first < special; ++first)
        for (std::size_t second = 0; second < special; ++second) compare(first, second);
    for (std::size_t first = 0; first < all.size(); first += wide) compare(first, 7 * first + 1);
}

#define UNARY(name) \
    check(#name, [](auto a, auto) { return name(a); }, [](long double a, long double) { return std::name(a); });
#define BINARY(name)                                      \
    check(                                                \
        #name, [](auto a, auto b) { return name(a, b); }, \
        [](long double a, long double b) { return std::name(a, b); });

TEST(LanesMath, IsAccurateEverywhere){
    // clang-format off
    UNARY(sqrt) UNARY(cbrt) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
    UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh) UNARY(tanh)
    UNARY(asinh) UNARY(acosh) UNARY(atanh) UNARY(erf) UNARY(erfc) UNARY(fabs) BINARY(pow) BINARY(atan2) BINARY(hypot)
    // clang-format on
}

TEST(LanesMath, ExtremesPassOverNaN) {
    const Lanes<double> nan = Limits::quiet_NaN();
    const Lanes<double> one = 1.0;
    EXPECT_TRUE(all((fmin(nan, one) == one) & (fmin(one, nan) == one) & (fmin(one, -one) == -one)));
    EXPECT_TRUE(all((fmax(nan, one) == one) & (fmax(one, nan) == one) & (fmax(-one, one) == one)));
}

}  // namespace
}  // namespace adjoin
