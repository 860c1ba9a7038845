// Where a sparse matrix has entries.
#pragma once

#include <algorithm>
#include <climits>
#include <cstddef>
#include <iterator>
#include <stdexcept>
#include <vector>

#include "../failure.hpp"

namespace adjoin::sweeps {

/// Compressed rows: those of row i are `indices[starts[i]]` up to `indices[starts[i + 1]]`, in ascending order.
struct Pattern {
    struct Row {
        const int *first, *last;
        const int* begin() const { return first; }
        const int* end() const { return last; }
        int size() const { return static_cast<int>(last - first); }
    };

    int rows = 0, columns = 0;
    std::vector<int> starts = {0}, indices;

    Row row(int i) const {
        const auto at = static_cast<std::size_t>(i);
        return {indices.data() + starts[at], indices.data() + starts[at + 1]};
    }
    /// Makes the indices that have been appended a row.
    void end_row() {
        if (indices.size() > INT_MAX) detail::fail<std::length_error>("a sparse derivative has too many entries");
        starts.push_back(static_cast<int>(indices.size()));
        ++rows;
    }
};

inline Pattern transposed(const Pattern& pattern) {
    Pattern result = {pattern.columns, pattern.rows, std::vector<int>(static_cast<std::size_t>(pattern.columns) + 1),
                      pattern.indices};
    int* starts = result.starts.data();
    for (const int j : pattern.indices) ++starts[j];
    for (int j = 0; j < result.rows; ++j) starts[j + 1] += starts[j];
    for (int i = pattern.rows - 1; i >= 0; --i)
        for (const int j : pattern.row(i)) result.indices[static_cast<std::size_t>(--starts[j])] = i;
    return result;
}

/// Both have the same shape.
inline Pattern united(const Pattern& a, const Pattern& b) {
    Pattern result;
    result.columns = a.columns;
    for (int i = 0; i < a.rows; ++i) {
        std::set_union(a.row(i).begin(), a.row(i).end(), b.row(i).begin(), b.row(i).end(),
                       std::back_inserter(result.indices));
        result.end_row();
    }
    return result;
}

}  // namespace adjoin::sweeps
