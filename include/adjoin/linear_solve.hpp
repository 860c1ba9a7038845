// The adjoint of a linear solve, by conjugate residuals. Each product with the transposed matrix is one reverse sweep
// of the user's own product, which also adds to the adjoints of the matrix and the right-hand side in proportion to its
// seed. So the last seed makes all of them sum to the solution.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

namespace adjoin::detail {

class LinearSolve {
public:
    enum class State : unsigned char { Running, Done, Failed };

    /// Takes over the right-hand side from `seed`, and leaves zeros for a first sweep that only clears the way.
    template <class T>
    void begin(T* seed, std::size_t count) {
        entries_.assign(count, {});
        scale_ = 0;
        for (std::size_t i = 0; i < count; ++i) scale_ = std::max(scale_, std::abs(static_cast<double>(seed[i])));
        for (std::size_t i = 0; i < count; ++i) {
            entries_[i].residual = seed[i] == 0 ? 0 : -static_cast<double>(seed[i]) / scale_;
            seed[i] = 0;
        }
        // The size of the matrix is not known yet, and a seed that is too large would drown the adjoints in rounding.
        const double epsilon = std::numeric_limits<T>::epsilon();
        gain_ = epsilon * epsilon;
        tolerance_ = 100 * epsilon;
        earlier_ = HUGE_VAL;
        count_ = 0;
        is_last_ = false;
    }

    /// Takes the product that a sweep has left, and sets the seed for the next.
    template <class T>
    State next(T* seed, T* product) {
        if (count_++ > 0 && !is_last_) advance(product);
        std::fill_n(product, entries_.size(), T(0));
        if (is_last_) return State::Done;
        const double size = std::sqrt(sum([](const Entry& at) { return at.residual * at.residual; }));
        if (!std::isfinite(size) || (count_ % patience == 0 && !(size < 0.999 * std::exchange(earlier_, size))))
            return State::Failed;
        is_last_ = size <= tolerance_;
        for (std::size_t i = 0; i < entries_.size(); ++i) {
            Entry& at = entries_[i];
            const double amount = is_last_ ? at.missing : gain_ * at.residual;
            seed[i] = static_cast<T>(scale_ * amount);
            at.missing -= amount;
        }
        return State::Running;
    }

    std::size_t count() const { return count_; }

private:
    static constexpr std::size_t patience = 1000;
    struct Entry {
        double residual = 0, product = 0, direction = 0, image = 0;
        /// The solution so far, less the seeds so far.
        double missing = 0;
    };

    template <class Term>
    double sum(const Term& term) const {
        double total = 0;
        for (const Entry& at : entries_) total += term(at);
        return total;
    }

    template <class T>
    void advance(const T* product) {
        for (std::size_t i = 0; i < entries_.size(); ++i)
            entries_[i].product = static_cast<double>(product[i]) / scale_ / gain_;
        const auto squared_image = [](const Entry& at) { return at.image * at.image; };
        const double before = sum(squared_image);
        const double overlap = before == 0 ? 0 : sum([](const Entry& at) { return at.product * at.image; }) / before;
        for (Entry& at : entries_) {
            at.direction = at.residual - overlap * at.direction;
            at.image = at.product - overlap * at.image;
        }
        const double length = sum([](const Entry& at) { return at.residual * at.image; }) / sum(squared_image);
        for (Entry& at : entries_) {
            at.missing += length * at.direction;
            at.residual -= length * at.image;
        }
        if (length != 0) gain_ = std::abs(length);
    }

    std::vector<Entry> entries_;
    double scale_ = 0, gain_ = 0, tolerance_ = 0, earlier_ = 0;
    std::size_t count_ = 0;
    bool is_last_ = false;
};

}  // namespace adjoin::detail
