// Loops that keep the values of one iteration: the last that passes a test, as for a minimum or a maximum.
#pragma once

#include <optional>

#include "analysis/uses.h"

namespace adjoin::analysis {

/// How a carried value is replaced: through these selects and branches, outermost first. Otherwise it stays.
struct Replacement {
    struct Fork {
        ir::Op* op;
        /// 0 if the value is replaced when the condition holds, else 1.
        std::size_t arm;
    };
    std::vector<Fork> forks;
    ir::Value* candidate = nullptr;

    bool has_same_tests(const Replacement& other) const;
};

/// It has no forks if the value is not of that kind.
Replacement replacement_of(const ir::Op* loop, std::size_t number);

/// A search whose iterations can run in any order. It carries sums, the best key, and the index that had it.
struct Search {
    std::size_t best, winner;
    bool seeks_least, last_wins_ties;
};

/// `uses` are those of the whole function.
std::optional<Search> find_search(ir::Op* loop, const Uses& uses);

}  // namespace adjoin::analysis
