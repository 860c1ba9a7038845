// Note [Colours]
// Columns that share no row have one colour, and one forward sweep gives them all. A single full row would make every
// colour different, so the longest rows are taken out first, and each gets a reverse sweep of its own. The same is
// tried on the transpose. In a symmetric matrix, a row that is taken out also gives its column.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "pattern.hpp"

namespace adjoin::sweeps {

struct Sweep {
    bool is_forward;
    /// Where its vector is 1.
    std::vector<int> seeds;
    /// For each entry that it gives, the place among the values and that in the product.
    std::vector<std::pair<int, int>> entries;
};

namespace colours {

/// Rows that are longer than `longest` are taken out. There are at least `sweeps` in all.
struct Cut {
    int longest, sweeps;
};

inline Cut best_cut(const Pattern& pattern) {
    std::vector<int> lengths;
    lengths.reserve(static_cast<std::size_t>(pattern.rows) + 1);
    for (int i = 0; i < pattern.rows; ++i) lengths.push_back(pattern.row(i).size());
    lengths.push_back(0);
    std::sort(lengths.begin(), lengths.end(), std::greater<>());
    Cut best = {lengths.front(), lengths.front()};
    int taken = 0;
    for (const int length : lengths) {
        if (taken + length < best.sweeps) best = {length, taken + length};
        ++taken;
    }
    return best;
}

/// Appends the sweeps for the columns that `is_wanted` accepts, and gives each such column's sweep.
template <class IsWanted>
std::vector<int> colour_columns(const Pattern& pattern, const Pattern& transpose, int longest,
                                const IsWanted& is_wanted, bool is_forward, std::vector<Sweep>& sweeps) {
    std::vector<int> colours(static_cast<std::size_t>(pattern.columns), -1);
    // The last column that had a neighbour of each colour.
    std::vector<int> taken_for;
    for (int j = 0; j < pattern.columns; ++j) {
        bool is_needed = false;
        for (const int i : is_wanted(j) ? transpose.row(j) : Pattern::Row()) {
            if (pattern.row(i).size() > longest) continue;
            is_needed = true;
            for (const int other : pattern.row(i))
                if (const int colour = colours[static_cast<std::size_t>(other)]; colour >= 0)
                    taken_for[static_cast<std::size_t>(colour)] = j;
        }
        if (!is_needed) continue;
        std::size_t colour = 0;
        while (colour < taken_for.size() && taken_for[colour] == j) ++colour;
        if (colour == taken_for.size()) {
            taken_for.push_back(j);
            sweeps.push_back({is_forward, {}, {}});
        }
        colours[static_cast<std::size_t>(j)] = static_cast<int>(colour);
        sweeps[colour].seeds.push_back(j);
    }
    return colours;
}

}  // namespace colours

inline std::vector<Sweep> plan_sweeps(const Pattern& pattern, bool is_symmetric) {
    const Pattern transpose = transposed(pattern);
    const colours::Cut by_columns = colours::best_cut(pattern);
    const colours::Cut by_rows = colours::best_cut(transpose);
    const bool is_forward = by_columns.sweeps <= by_rows.sweeps;
    const Pattern& chosen = is_forward ? pattern : transpose;
    const int longest = (is_forward ? by_columns : by_rows).longest;
    const auto is_taken_out = [&](int i) { return chosen.row(i).size() > longest; };

    std::vector<Sweep> sweeps;
    const std::vector<int> colour = colours::colour_columns(
        chosen, is_forward ? transpose : pattern, longest, [&](int j) { return !is_symmetric || !is_taken_out(j); },
        is_forward, sweeps);
    std::vector<std::size_t> own(static_cast<std::size_t>(chosen.rows));
    for (int i = 0; i < chosen.rows; ++i) {
        if (!is_taken_out(i)) continue;
        own[static_cast<std::size_t>(i)] = sweeps.size();
        sweeps.push_back({!is_forward, {i}, {}});
    }
    int place = 0;
    for (int row = 0; row < pattern.rows; ++row)
        for (const int column : pattern.row(row)) {
            const int i = is_forward ? row : column;
            const int j = is_forward ? column : row;
            if (is_taken_out(i))
                sweeps[own[static_cast<std::size_t>(i)]].entries.emplace_back(place, j);
            else if (is_symmetric && is_taken_out(j))
                sweeps[own[static_cast<std::size_t>(j)]].entries.emplace_back(place, i);
            else
                sweeps[static_cast<std::size_t>(colour[static_cast<std::size_t>(j)])].entries.emplace_back(place, i);
            ++place;
        }
    return sweeps;
}

}  // namespace adjoin::sweeps
