// A sparse Jacobian or Hessian. C++17, header only. See docs/jacobians.md.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "sweeps/colours.hpp"
#include "sweeps/pattern.hpp"

namespace adjoin {

/// Compressed rows. Pass the same object to each call, since it also holds the colours.
class Sparse {
public:
    int rows() const { return pattern_.rows; }
    int columns() const { return pattern_.columns; }
    /// Row i has the entries from `starts()[i]` up to `starts()[i + 1]`.
    const std::vector<int>& starts() const { return pattern_.starts; }
    /// The column of each entry, ascending within a row.
    const std::vector<int>& indices() const { return pattern_.indices; }
    const std::vector<double>& values() const { return values_; }
    /// How many products the last call took.
    std::size_t sweeps() const { return sweeps_.size(); }

    /// Zero where there is no entry.
    double at(int row, int column) const {
        if (row < 0 || row >= rows()) return 0;
        const sweeps::Pattern::Row all = pattern_.row(row);
        const int* found = std::lower_bound(all.begin(), all.end(), column);
        return found == all.end() || *found != column ? 0 : values_[static_cast<std::size_t>(found - indices().data())];
    }

    /// Promises that later calls have no entry which the pattern lacks, so that they need not look for it.
    void keep_pattern(bool keeps = true) { keeps_pattern_ = keeps; }

    /// A copy, as in `as<Eigen::SparseMatrix<double>>()`.
    template <class Matrix>
    Matrix as() const {
        struct Triplet {
            int i, j;
            typename Matrix::Scalar number;
            int row() const { return i; }
            int col() const { return j; }
            auto value() const { return number; }
        };
        std::vector<Triplet> triplets;
        triplets.reserve(values_.size());
        for (int i = 0; i < rows(); ++i)
            for (const int j : pattern_.row(i))
                triplets.push_back({i, j, static_cast<typename Matrix::Scalar>(values_[triplets.size()])});
        Matrix matrix(rows(), columns());
        matrix.setFromTriplets(triplets.begin(), triplets.end());
        return matrix;
    }

    /// For generated code. See Note [Sweepers].
    template <class Sweeper>
    void fill(Sweeper& sweeper, bool is_symmetric) {
        const bool fits = is_planned_ && is_symmetric == is_symmetric_ &&
                          sweeper.rows() == static_cast<std::size_t>(rows()) &&
                          sweeper.columns() == static_cast<std::size_t>(columns());
        if (!fits || !keeps_pattern_) {
            sweeps::Pattern found = fits ? united(pattern_, sweeper.pattern()) : sweeper.pattern();
            if (!fits || found.indices.size() != indices().size()) plan(std::move(found), is_symmetric);
        }
        for (std::size_t first = 0; first < sweeps_.size();) first += run(sweeper, first);
    }

private:
    void plan(sweeps::Pattern pattern, bool is_symmetric) {
        is_planned_ = false;
        sweeps_ = plan_sweeps(pattern, is_symmetric);
        values_.assign(pattern.indices.size(), 0);
        pattern_ = std::move(pattern);
        is_symmetric_ = is_symmetric;
        is_planned_ = true;
    }

    /// Runs as many sweeps as go together, and says how many.
    template <class Sweeper>
    std::size_t run(Sweeper& sweeper, std::size_t first) {
        const sweeps::Sweep* batch = sweeps_.data() + first;
        std::size_t count = 1;
        while (count < Sweeper::width && first + count < sweeps_.size() && batch[count].is_forward == batch->is_forward)
            ++count;
        const auto in_size = static_cast<std::size_t>(batch->is_forward ? columns() : rows());
        const auto out_size = static_cast<std::size_t>(batch->is_forward ? rows() : columns());
        in_.assign(count * in_size, 0);
        out_.resize(count * out_size);
        for (std::size_t k = 0; k < count; ++k)
            for (const int seed : batch[k].seeds) in_[k * in_size + static_cast<std::size_t>(seed)] = 1;
        if (batch->is_forward)
            sweeper.forward(count, in_.data(), out_.data());
        else
            sweeper.reverse(count, in_.data(), out_.data());
        for (std::size_t k = 0; k < count; ++k)
            for (const auto& [place, from] : batch[k].entries)
                values_[static_cast<std::size_t>(place)] = out_[k * out_size + static_cast<std::size_t>(from)];
        return count;
    }

    sweeps::Pattern pattern_;
    std::vector<double> values_, in_, out_;
    std::vector<sweeps::Sweep> sweeps_;
    bool is_planned_ = false, is_symmetric_ = false, keeps_pattern_ = false;
};

}  // namespace adjoin
