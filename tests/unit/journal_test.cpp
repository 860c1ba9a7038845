#include <gtest/gtest.h>

#include <map>
#include <random>

#include "adjoin/journal.hpp"

namespace adjoin {
namespace {

/// The fewest plain steps that reverse `length` steps, by trying every split.
std::size_t fewest_steps(std::size_t length, std::size_t spare) {
    static std::map<std::pair<std::size_t, std::size_t>, std::size_t> known;
    std::size_t best = length * (length - 1) / 2;
    if (spare == 0 || length < 2) return best;
    if (const auto found = known.find({length, spare}); found != known.end()) return found->second;
    for (std::size_t first = 1; first < length; ++first)
        best = std::min(best, first + fewest_steps(length - first, spare - 1) + fewest_steps(first, spare));
    return known[{length, spare}] = best;
}

TEST(Journal, TheBinomialScheduleIsOptimal) {
    for (std::size_t spare = 1; spare < 6; ++spare)
        for (std::size_t length = 2; length < 90; ++length) {
            const std::size_t first = detail::binomial_advance(length, spare);
            ASSERT_GT(first, 0);
            EXPECT_EQ(first + fewest_steps(length - first, spare - 1) + fewest_steps(first, spare),
                      fewest_steps(length, spare));
        }
}

TEST(Journal, ALogCopiesEachByteOnce) {
    for (const std::size_t size : {10000, 100000}) {
        std::vector<double> cells(size, 1);
        detail::UndoLog log;
        for (int round = 0; round < 50; ++round)
            for (const std::size_t at : {std::size_t(3), size / 2, size - 2}) {
                log.save(&cells[at], 2 * sizeof(double));
                cells[at] = cells[at + 1] = round;
            }
        EXPECT_LE(log.end(), 3 * (2 * sizeof(double) + 2 * sizeof(void*)));
        log.restore(0);
        EXPECT_EQ(cells, std::vector<double>(size, 1));
    }
}

/// Overwrites a few ranges that depend on the step, with values that depend on the state.
void run_step(Journal& journal, std::vector<unsigned>& state, std::size_t step) {
    std::minstd_rand random(step + 1);
    for (int range = 0; range < 3; ++range) {
        const std::size_t first = random() % state.size();
        const std::size_t count = random() % (state.size() - first + 1);
        journal.save(&state[first], static_cast<std::ptrdiff_t>(count));
        for (std::size_t i = first; i < first + count; ++i) state[i] = 31 * state[i] + state[i / 2] + 1;
    }
}

TEST(Journal, EachStepIsReversedFromTheStateThatEnteredIt) {
    const detail::Stacks memory;
    Journal journal;
    for (const std::size_t budget : {std::size_t(1), std::size_t(9000), std::size_t(40000), Journal::unlimited})
        for (const std::size_t steps : {0, 1, 2, 17, 150}) {
            std::vector<unsigned> state(300);
            std::vector<std::vector<unsigned>> history;
            journal.reset(memory);
            journal.begin_loop(budget);
            for (std::size_t step = 0; step < steps; ++step) {
                journal.begin_step();
                history.push_back(state);
                run_step(journal, state, step);
            }
            while (journal.next()) {
                ASSERT_EQ(state, history.at(journal.step()));
                if (journal.reverses()) history.pop_back();
                run_step(journal, state, journal.step());
            }
            EXPECT_TRUE(history.empty());
        }
}

}  // namespace
}  // namespace adjoin
