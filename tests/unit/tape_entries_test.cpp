// Preaccumulation, external functions and linear solves.
#include <stdexcept>

#include "tape_fixture.h"

namespace adjoin::testing {
namespace {

using Tapes = ::testing::Types<Real, RealReused, RealPrimal, RealPrimalReused,
                               Active<Tape<double, Partials, Reused, void, true>>>;
TAPE_SUITE(Entries, Tapes);

/// From (a, b) to (a b, a + b).
template <class T>
std::vector<T> product_and_sum(const std::vector<T>& arguments) {
    return external(
        arguments, [](const Values& x) { return Values{x[0] * x[1], x[0] + x[1]}; },
        [](const Values& x, const Values& /*y*/, const Values& d_y, Values& d_x) {
            d_x[0] += d_y[0] * x[1] + d_y[1];
            d_x[1] += d_y[0] * x[0] + d_y[1];
        });
}

TYPED_TEST(Entries, PreaccumulationTakesArgumentsThatHaveDied) {
    auto& tape = TypeParam::tape();
    const auto x = inputs<TypeParam>({2, 3});
    TypeParam a = x[0] * x[0];
    TypeParam b = x[1] * x[0];
    const Position start = tape.position();
    for (int step = 0; step < 2; ++step) {
        const auto both = product_and_sum<TypeParam>({a, b});
        a = both[0];
        b = both[1] + 0;
    }
    preaccumulate(start, a, b);
    EXPECT_EQ(tape.statistics().externals, TypeParam::Tape::replays ? 2U : 0U);
    // With p and q for the inputs, a is p^5 q + p^4 q^2, and b is p^3 q + p^2 + p q.
    expect_close(gradient(a * 1, x), {528, 128});
    expect_close(gradient(b * 1, x), {43, 10});
}

TYPED_TEST(Entries, PreaccumulatedOutputsMayAliasOrBePassive) {
    const auto x = inputs<TypeParam>({2, 3});
    TypeParam untouched = x[0] * x[0];
    const Position start = TypeParam::tape().position();
    TypeParam y = TypeParam(untouched * x[1]) * x[1];
    TypeParam alias = y;
    TypeParam passive = 7;
    preaccumulate(start, untouched, y, alias, y, passive);
    EXPECT_FALSE(passive.is_active());
    expect_close(gradient(y + 2 * alias + passive * untouched, x), {3 * 36 + 28, 3 * 24});
}

TYPED_TEST(Entries, PreaccumulationTakesManyArguments) {
    const auto x = inputs<TypeParam>(Values(9000, 1.5));
    const Position start = TypeParam::tape().position();
    TypeParam y = 0;
    for (const TypeParam& term : x) y = y + term * term;
    preaccumulate(start, y);
    EXPECT_EQ(TypeParam::tape().statistics().statements, TypeParam::Tape::replays ? 9000U : 3U);
    expect_close(gradient(y, x), Values(9000, 3));
}

TEST(Preaccumulation, RefusesAStretchWithAnInput) {
    const Position start = Real::tape().position();
    auto y = input<Real>(1);
    EXPECT_THROW(preaccumulate(start, y), std::logic_error);
}

TYPED_TEST(Entries, AnExternalFunctionIsOneEntryIfAnInputIsActive) {
    auto& tape = TypeParam::tape();
    const auto x = inputs<TypeParam>({2, 3});
    EXPECT_FALSE(product_and_sum<TypeParam>({1, 2})[0].is_active());
    tape.pause();
    EXPECT_FALSE(product_and_sum(x)[0].is_active());
    tape.resume();
    const auto y = product_and_sum<TypeParam>({product_and_sum(x)[0], 5});
    EXPECT_EQ(tape.statistics().externals, 2U);
    Adjoints<Directions<double, 2>> rows;
    rows.seed(y[0], {{1, 0}});
    rows.seed(y[1], {{0, 1}});
    tape.reverse(rows);
    expect_close({rows.of(x[0])[0], rows.of(x[1])[0], rows.of(x[0])[1], rows.of(x[1])[1]}, {15, 10, 3, 2});
}

/// By Cramer's rule, a weighted sum of the solution. The matrix is the first nine numbers.
double weighted_solution(const Values& x) {
    const auto determinant = [&](std::size_t replaced) {
        const auto at = [&](std::size_t i, std::size_t j) { return j % 3 == replaced ? x[9 + i] : x[3 * i + j % 3]; };
        double sum = 0;
        for (std::size_t j = 0; j < 3; ++j)
            sum += at(0, j) * (at(1, j + 1) * at(2, j + 2) - at(1, j + 2) * at(2, j + 1));
        return sum;
    };
    return (determinant(0) + 2 * determinant(1) - determinant(2)) / determinant(3);
}

TYPED_TEST(Entries, ADenseSolvePivotsAndKeepsTheDerivativesOfZeros) {
    const auto f = [](const std::vector<TypeParam>& x) {
        const auto y = solve<TypeParam>({x.begin(), x.begin() + 9}, {x.begin() + 9, x.end()});
        return y[0] + 2 * y[1] - y[2];
    };
    const Values at = {0, 2, 1, 1, 0, 3, 4, 1, 0, 0, 1, -2};
    expect_close(by_tape<TypeParam>(f, at), by_differences(weighted_solution, at), 1e-9);
    EXPECT_EQ(TypeParam::tape().statistics().externals, 1U);
}

/// For the entries (0, 0), (1, 0) and (1, 1).
struct LowerSolver {
    Values a;
    Values solve(const Values& b) const { return {b[0] / a[0], (b[1] - a[1] * b[0] / a[0]) / a[2]}; }
    Values solve_transposed(const Values& b) const { return {(b[0] - a[1] * b[1] / a[2]) / a[0], b[1] / a[2]}; }
};
LowerSolver factorize(Values a) { return {std::move(a)}; }

TYPED_TEST(Entries, ASparseSolveUsesTheCallersSolver) {
    const auto f = [](const std::vector<TypeParam>& x) {
        return solve<TypeParam>({{0, 0}, {1, 0}, {1, 1}}, {x[0], x[1], x[2]}, {x[3], x[4]}, factorize)[1];
    };
    const Values at = {2, 3, 4, 5, 6};
    const auto formula = [](const Values& x) { return (x[4] - x[1] * x[3] / x[0]) / x[2]; };
    expect_close(by_tape<TypeParam>(f, at), by_differences(formula, at), 1e-9);
}

TEST(Solve, RefusesBadSystems) {
    EXPECT_THROW(solve<Real>({1, 2, 2, 4}, {1, 1}), std::domain_error);
    EXPECT_THROW(solve<Real>({1, 2, 3}, {1, 1}), std::invalid_argument);
    EXPECT_THROW(solve<Real>({{0, 0}, {2, 0}, {1, 1}}, {1, 2, 3}, {1, 1}, factorize), std::invalid_argument);
}

TEST(Solve, HasSecondDerivatives) {
    using Variable = Active<Tape<Forward>>;
    Variable a = Forward(2, 1);
    Variable::tape().input(a);
    Variable::tape().seed(solve<Variable>({a}, {3})[0]);
    Variable::tape().reverse();
    expect_close({Variable::tape().adjoint(a).tangent()}, {6.0 / 8});
}

using PrimalTapes = ::testing::Types<RealPrimal, RealPrimalReused>;
TAPE_SUITE(ReplayedEntries, PrimalTapes);

TYPED_TEST(ReplayedEntries, RunAgainAndFeedComparisons) {
    auto& tape = TypeParam::tape();
    auto x = inputs<TypeParam>({2, 3});
    auto y = product_and_sum(x);
    y = solve<TypeParam>({y[1], 0, 0, 1}, {y[0], 1});
    EXPECT_TRUE(y[0] < 2);
    tape.set_value(x[0], -3);
    EXPECT_THROW(static_cast<void>(tape.replay()), std::domain_error);
    for (const double a : {1.0, 9.0}) {
        tape.set_value(x[0], a);
        EXPECT_EQ(tape.replay().is_valid(), a < 6);
        expect_close({tape.value(y[0])}, {3 * a / (a + 3)});
        expect_close(gradient(y[0], x), {9 / ((a + 3) * (a + 3)), a * a / ((a + 3) * (a + 3))});
    }
}

}  // namespace
}  // namespace adjoin::testing
