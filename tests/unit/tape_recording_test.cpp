// What a tape records, and how it is swept, cut, replayed and checked.
#include <cstring>
#include <stdexcept>
#include <thread>

#include "tape_fixture.h"

namespace adjoin::testing {
namespace {

template <template <class, class> class Storage, class Identifiers>
using Checked = Active<Tape<double, Storage, Identifiers, void, true>>;

static_assert(std::is_trivial_v<Real> && std::is_trivial_v<RealPrimal> && std::is_trivial_v<Checked<Partials, Linear>>);

template <class Error, class Action>
bool throws(const Action& action) {
    try {
        action();
    } catch (const Error&) {
        return true;
    }
    return false;
}

TAPE_SUITE(Recording, FourTapes);

TYPED_TEST(Recording, AStatementIsOneEntry) {
    auto& tape = TypeParam::tape();
    const auto x = inputs<TypeParam>({2, 3});
    const TypeParam passive = 5;
    const TypeParam constant = passive * passive;
    const TypeParam y = select(true, x[0] * constant + x[1] * passive, 1.0);
    EXPECT_FALSE(constant.is_active());
    EXPECT_EQ(tape.statistics().statements, 1U);
    EXPECT_EQ(tape.statistics().arguments, TypeParam::Tape::replays ? 4U : 2U);
    expect_close(gradient(y, x), {25, 5});
}

template <class T, std::size_t... i>
T sum_of(const std::vector<T>& x, std::index_sequence<i...> /*terms*/) {
    return (... + x[i]);
}

TYPED_TEST(Recording, ALongSumIsOneSmallEntry) {
    auto& tape = TypeParam::tape();
    const auto x = inputs<TypeParam>(Values(20, 1.5));
    const std::size_t before = tape.bytes();
    const TypeParam y = sum_of(x, std::make_index_sequence<20>());
    EXPECT_LE(tape.bytes() - before, 250U);
    EXPECT_EQ(tape.statistics().statements, 1U);
    expect_close(gradient(y, x), Values(20, 1));
}

TYPED_TEST(Recording, AnExpressionOutlivesItsOperands) {
    const auto x = inputs<TypeParam>({2, 3});
    const auto square = [](const TypeParam& a) {
        const TypeParam local = a + 1;
        return local * local;
    };
    TypeParam changed = x[0] * x[1];
    const auto caught = changed * square(x[0]);
    changed = x[1] + 1;
    const TypeParam y = changed > 0 ? caught * changed : changed;
    expect_close({y.value()}, {216});
    expect_close(gradient(y, x), {252, 126});
}

TYPED_TEST(Recording, VectorAdjointsGiveAJacobianInOneSweep) {
    const auto x = inputs<TypeParam>({2, 3});
    Adjoints<Directions<double, 2>> rows;
    rows.seed(TypeParam(x[0] * x[1]), {{1, 0}});
    rows.seed(TypeParam(x[0] + 1), {{0, 4}});
    TypeParam::tape().reverse(rows);
    expect_close({rows.of(x[0])[0], rows.of(x[1])[0], rows.of(x[0])[1], rows.of(x[1])[1]}, {3, 2, 4, 0});
}

TYPED_TEST(Recording, ASeedOutlivesItsVariable) {
    const auto x = inputs<TypeParam>({1, 2, 3});
    for (const TypeParam& term : x) TypeParam::tape().seed(TypeParam(term * term));
    TypeParam::tape().reverse();
    expect_close(adjoints(x), {2, 4, 6});
}

TYPED_TEST(Recording, SweepsAddUpInAnInputThatWasOverwritten) {
    auto& tape = TypeParam::tape();
    const auto x = input<TypeParam>(3);
    auto y = input<TypeParam>(2);
    const auto first = y.id();
    for (int step = 0; step < 2; ++step) y = y * x;
    for (int sweep = 0; sweep < 2; ++sweep) {
        tape.seed(y);
        tape.reverse();
    }
    expect_close({tape.adjoint(x), tape.adjoint(first)}, {24, 18});
}

TYPED_TEST(Recording, PartialSweepsCompose) {
    auto& tape = TypeParam::tape();
    const auto x = input<TypeParam>(2);
    const TypeParam u = x * x;
    const Position middle = tape.position();
    TypeParam y = u * x;
    for (int step = 0; step < 2; ++step) y = y * u;
    tape.seed(y);
    tape.reverse(tape.position(), middle);
    expect_close({tape.adjoint(u), tape.adjoint(x)}, {96, 64});
    tape.reverse(middle, {});
    expect_close({tape.adjoint(u), tape.adjoint(x)}, {0, 448});
    EXPECT_TRUE(throws<std::invalid_argument>([&] { tape.reverse(middle, tape.position()); }));
}

TYPED_TEST(Recording, AResetKeepsTheAdjointsOfEarlierValuesThatHaveDied) {
    auto& tape = TypeParam::tape();
    const auto x = input<TypeParam>(2);
    TypeParam u = x * x;
    const Position middle = tape.position();
    for (int round = 0; round < 3; ++round) {
        tape.seed(TypeParam(TypeParam(u * x) * x));
        u = 1;
        tape.reverse(tape.position(), middle);
        tape.reset(middle);
    }
    tape.reverse();
    expect_close({tape.adjoint(x)}, {32 + 4 + 4});
}

TYPED_TEST(Recording, AResetForgetsLaterSeeds) {
    auto& tape = TypeParam::tape();
    const auto x = input<TypeParam>(2);
    const TypeParam u = TypeParam(x * x) * x;
    const Position middle = tape.position();
    tape.seed(TypeParam(u * x));
    tape.reset(middle);
    tape.seed(TypeParam(u * u));
    tape.reverse();
    expect_close({tape.adjoint(x)}, {192});
}

TYPED_TEST(Recording, RecordingsAreIndependentAndDoNotGrow) {
    auto& tape = TypeParam::tape();
    TypeParam x = 3;
    Values identifiers;
    for (int round = 0; round < 6; ++round) {
        round == 2 ? tape.release() : tape.reset();
        tape.input(x);
        tape.seed(TypeParam(x * x));
        tape.reverse();
        expect_close({tape.adjoint(x)}, {6});
        identifiers.push_back(static_cast<double>(tape.statistics().identifiers));
    }
    expect_close({identifiers[5]}, {identifiers[2]});
}

TYPED_TEST(Recording, PausesNest) {
    auto& tape = TypeParam::tape();
    const auto x = inputs<TypeParam>({3});
    tape.pause();
    tape.pause();
    tape.resume();
    const TypeParam frozen = x[0] * x[0];
    EXPECT_TRUE(throws<std::logic_error>([] { input<TypeParam>(1); }));
    tape.resume();
    expect_close(gradient(frozen * x[0], x), {9});
}

TYPED_TEST(Recording, ATapeSpansChunks) {
    constexpr int steps = 60000;
    auto& tape = TypeParam::tape();
    const auto x = inputs<TypeParam>({1});
    TypeParam y = x[0];
    for (int step = 0; step < steps; ++step) y = y * x[0];
    const Position middle = tape.position();
    const TypeParam half = y;
    for (int step = 0; step < steps; ++step) y = y * x[0];
    EXPECT_GT(tape.bytes(), 2 * active::Stream::chunk_size);
    expect_close(gradient(y, x), {2 * steps + 1});
    if constexpr (TypeParam::Tape::replays) {
        auto moved = x[0];
        tape.set_value(moved, -1);
        expect_close({static_cast<double>(tape.replay().changed), tape.value(y)}, {0, -1});
    }
    tape.reset(middle);
    expect_close(gradient(2 * half, x), {2 * (steps + 1)});
}

TYPED_TEST(Recording, EachThreadHasItsOwnTape) {
    const auto x = inputs<TypeParam>({5});
    const auto work = [](double at) {
        const auto square = [](const auto& v) { return v[0] * v[0]; };
        for (int round = 0; round < 100; ++round) expect_close(by_tape<TypeParam>(square, {at}), {at * at, 2 * at});
    };
    std::thread first(work, 2);
    std::thread second(work, 3);
    first.join();
    second.join();
    expect_close(gradient(x[0] * x[0], x), {10});
}

TYPED_TEST(Recording, TheProfileSplitsBytesByScope) {
    auto& tape = TypeParam::tape();
    tape.profile().clear();
    auto y = input<TypeParam>(1);
    const std::size_t before = tape.bytes();
    {
        const TapeScope<TypeParam> outer("outer");
        y = y * y;
        for (int call = 0; call < 9; ++call) {
            const TapeScope<TypeParam> inner("inner");
            y = y * y;
        }
    }
    const std::size_t bytes = tape.bytes();
    const auto rows = tape.profile().rows();
    ASSERT_EQ(rows.size(), 2U);
    EXPECT_TRUE(rows[0].name == "inner" && rows[0].calls == 9);
    EXPECT_EQ(rows[1].total_bytes, bytes - before);
    EXPECT_EQ(rows[0].own_bytes + rows[1].own_bytes, bytes - before);
    EXPECT_NE(tape.profile().report().find("1  outer\n"), std::string::npos);
    EXPECT_NE(tape.statistics().report().find("statements: 10\n"), std::string::npos);
    tape.reset();
    EXPECT_GE(tape.statistics().peak_bytes, bytes);
}

using LinearTapes = ::testing::Types<Real, RealPrimal, Checked<Partials, Linear>>;
TAPE_SUITE(LinearIdentifiers, LinearTapes);

TYPED_TEST(LinearIdentifiers, SurviveACopyOfBytes) {
    const auto x = inputs<TypeParam>({2, 3});
    TypeParam copies[3];
    std::memset(static_cast<void*>(copies), 0, sizeof copies);
    std::memcpy(copies, x.data(), 2 * sizeof(TypeParam));
    EXPECT_FALSE(copies[2].is_active());
    expect_close(gradient(copies[0] * copies[1] + copies[2], x), {3, 2});
}

TEST(StaleSeed, BeyondTheTapeIsRefused) {
    const auto x = input<Real>(1);
    Real::tape().reset();
    EXPECT_TRUE(throws<std::logic_error>([&] { Real::tape().seed(x); }));
}

using CheckedTapes = ::testing::Types<Checked<Partials, Linear>, Checked<Partials, Reused>, Checked<Primals, Linear>,
                                      Checked<Primals, Reused>>;
TAPE_SUITE(CheckedTape, CheckedTapes);

TYPED_TEST(CheckedTape, CatchesStaleValues) {
    auto& tape = TypeParam::tape();
    const auto stale = input<TypeParam>(1);
    tape.reset();
    const auto x = inputs<TypeParam>({2});
    const Position middle = tape.position();
    const TypeParam cut = x[0] * x[0];
    tape.reset(middle);
    const TypeParam y = x[0] * x[0];
    EXPECT_TRUE(throws<std::logic_error>([&] { return TypeParam(stale * y); }));
    EXPECT_TRUE(throws<std::logic_error>([&] { return TypeParam(y * cut); }));
    expect_close(gradient(y, x), {4});
}

TYPED_TEST(CheckedTape, CatchesAValueOfAnotherThread) {
    const auto x = input<TypeParam>(1);
    TypeParam foreign;
    std::thread([&] {
        foreign = inputs<TypeParam>(Values(100, 1)).back();
        EXPECT_TRUE(throws<std::logic_error>([&] { return TypeParam(x * x); }));
    }).join();
    EXPECT_TRUE(throws<std::logic_error>([&] { return TypeParam(x * foreign); }));
}

TEST(CheckedReuse, CatchesACopyOfBytes) {
    using Variable = Checked<Partials, Reused>;
    const auto x = input<Variable>(2);
    Variable copy;
    std::memcpy(static_cast<void*>(&copy), static_cast<const void*>(&x), sizeof x);
    EXPECT_TRUE(throws<std::logic_error>([&] { return Variable(copy * x); }));
    expect_close(gradient<Variable>(x * x, {x}), {4});
}

using PrimalTapes = ::testing::Types<RealPrimal, RealPrimalReused>;
TAPE_SUITE(Replaying, PrimalTapes);

TYPED_TEST(Replaying, GivesNewValuesAndReportsAFlippedComparison) {
    auto& tape = TypeParam::tape();
    auto x = inputs<TypeParam>({1, 2});
    TypeParam y = x[0];
    for (int step = 0; step < 3; ++step) y = y * x[1];
    if (std::isfinite(y) && x[0] < x[1]) y = y * x[0];
    EXPECT_EQ(tape.statistics().tests, 2U);
    for (const double at : {3.0, 0.5, 4.0}) {
        tape.set_value(x[1], at);
        const Replay replay = tape.replay();
        EXPECT_EQ(replay.is_valid(), at > 1);
        EXPECT_TRUE(replay.is_valid() || (replay.first == 1 && std::string(replay.test) == "<"));
        expect_close({tape.value(y)}, {at * at * at});
        expect_close(gradient(y, x), {2 * at * at * at, 3 * at * at});
    }
}

TYPED_TEST(Replaying, ReportsEachWholeNumberThatChanges) {
    auto x = input<TypeParam>(4.5);
    int exponent = 0;
    int quotient = 0;
    std::frexp(x, &exponent);
    std::remquo(x, 2, &quotient);
    EXPECT_EQ(static_cast<int>(x), 4);
    TypeParam::tape().set_value(x, 10);
    EXPECT_EQ(TypeParam::tape().replay().changed, 3U);
}

}  // namespace
}  // namespace adjoin::testing
