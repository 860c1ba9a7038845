// A linear solve as one entry: its adjoint is one solve with the transpose.
#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

#include "external.hpp"
#include "functions.hpp"

namespace adjoin::active {

/// The row and the column of each stored entry of a matrix.
using Places = std::vector<std::pair<std::size_t, std::size_t>>;

/// LU with partial pivoting, of a square matrix that is stored by rows.
template <class Value>
class DenseSolver {
public:
    using Values = std::vector<Value>;

    DenseSolver(Values matrix, std::size_t order) : lu_(std::move(matrix)), rows_(order) {
        std::iota(rows_.begin(), rows_.end(), std::size_t(0));
        for (std::size_t k = 0; k < order; ++k) {
            for (std::size_t i = k + 1; i < order; ++i)
                if (std::abs(plain(at(i, k))) > std::abs(plain(at(k, k)))) std::swap(rows_[i], rows_[k]);
            if (plain(at(k, k)) == 0) detail::fail<std::domain_error>("adjoin: the matrix is singular");
            for (std::size_t i = k + 1; i < order; ++i) {
                const Value factor = at(i, k) /= at(k, k);
                for (std::size_t j = k + 1; j < order; ++j) at(i, j) -= factor * at(k, j);
            }
        }
    }

    Values solve(const Values& b) {
        Values x;
        for (const std::size_t row : rows_) x.push_back(b[row]);
        for (std::size_t i = 0; i < x.size(); ++i)
            for (std::size_t j = 0; j < i; ++j) x[i] -= at(i, j) * x[j];
        for (std::size_t i = x.size(); i-- > 0;) {
            for (std::size_t j = i + 1; j < x.size(); ++j) x[i] -= at(i, j) * x[j];
            x[i] /= at(i, i);
        }
        return x;
    }

    Values solve_transposed(Values b) {
        for (std::size_t i = 0; i < b.size(); ++i) {
            b[i] /= at(i, i);
            for (std::size_t j = i + 1; j < b.size(); ++j) b[j] -= at(i, j) * b[i];
        }
        Values x(b.size());
        for (std::size_t i = b.size(); i-- > 0;) {
            for (std::size_t j = 0; j < i; ++j) b[j] -= at(i, j) * b[i];
            x[rows_[i]] = b[i];
        }
        return x;
    }

private:
    Value& at(std::size_t i, std::size_t j) { return lu_[rows_[i] * rows_.size() + j]; }

    Values lu_;
    std::vector<std::size_t> rows_;
};

/// Its inputs are the matrix's entries, then the right-hand side. Without places, the matrix is dense.
template <class Value, class Factorize>
class SolveEntry : public Entry<Value> {
public:
    using Values = std::vector<Value>;

    SolveEntry(Places places, std::size_t stored, Factorize factorize)
        : places_(std::move(places)), stored_(stored), factorize_(std::move(factorize)) {}

    void forward() override {
        const auto split = this->x.begin() + static_cast<std::ptrdiff_t>(stored_);
        // NOLINTNEXTLINE(modernize-make-unique): a solver need not be movable.
        solver_.reset(new Solver(factorize_(Values(this->x.begin(), split))));
        this->y = solver_->solve(Values(split, this->x.end()));
    }

    void reverse(const Values& d_y, Values& d_x) override {
        const Values d_b = solver_->solve_transposed(d_y);
        const std::size_t order = d_y.size();
        for (std::size_t k = 0; k < stored_; ++k) {
            const auto [row, column] = places_.empty() ? std::pair(k / order, k % order) : places_[k];
            d_x[k] -= times(d_b.at(row), this->y[column]);
        }
        for (std::size_t i = 0; i < order; ++i) d_x[stored_ + i] += d_b.at(i);
    }

    /// The factors are taken to be as large as the matrix.
    std::size_t own_bytes() const override { return stored_ * sizeof(Value) + places_.size() * sizeof(places_[0]); }

private:
    using Solver = std::invoke_result_t<Factorize&, Values>;

    Places places_;
    std::size_t stored_;
    Factorize factorize_;
    std::unique_ptr<Solver> solver_;
};

template <class Variable, class Factorize>
std::vector<Variable> record_solve(Places places, std::vector<Variable> inputs, const std::vector<Variable>& b,
                                   Factorize factorize) {
    using Value = typename Variable::Tape::Value;
    std::unique_ptr<Entry<Value>> entry =
        std::make_unique<SolveEntry<Value, Factorize>>(std::move(places), inputs.size(), std::move(factorize));
    inputs.insert(inputs.end(), b.begin(), b.end());
    run_entry(*entry, inputs);
    if (entry->y.size() != b.size()) detail::fail<std::invalid_argument>("adjoin: the solution has the wrong size");
    if (!Variable::Tape::replays) entry->x = std::vector<Value>();
    return record_entry<Variable>(std::move(entry));
}

/// Solves A x = b with the caller's solver. `factorize(values)` gets the plain values of the stored entries, and
/// returns an object with `solve(b)` and `solve_transposed(b)`, each from a vector to a vector.
template <class Variable, class Factorize>
std::vector<Variable> solve(const Places& places, const std::vector<Variable>& entries, const std::vector<Variable>& b,
                            Factorize factorize) {
    bool fits = places.size() == entries.size();
    for (const auto& [row, column] : places) fits = fits && row < b.size() && column < b.size();
    if (!fits) detail::fail<std::invalid_argument>("adjoin: each entry needs one place, within the matrix");
    return record_solve(places, entries, b, std::move(factorize));
}

/// Solves A x = b for a dense matrix that is stored by rows.
template <class Variable>
std::vector<Variable> solve(const std::vector<Variable>& matrix, const std::vector<Variable>& b) {
    using Value = typename Variable::Tape::Value;
    if (matrix.size() != b.size() * b.size())
        detail::fail<std::invalid_argument>("adjoin: the matrix does not fit the right-hand side");
    return record_solve({}, matrix, b, [order = b.size()](std::vector<Value> values) {
        return DenseSolver<Value>(std::move(values), order);
    });
}

}  // namespace adjoin::active
