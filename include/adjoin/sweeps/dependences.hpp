// Note [Finding a pattern]
// Forward mode runs once with the number of a set of inputs in the place of each tangent. Zero is the empty set, and
// input j is j + 1. An operation joins the sets of its operands, and one that is not linear notes which of them meet.
// A small set is listed. A large one is only the two sets that it joins, so that a long sum costs O(1) a term.
#pragma once

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <stdexcept>
#include <utility>
#include <vector>

#include "../failure.hpp"
#include "../threads.hpp"
#include "pattern.hpp"

namespace adjoin::sweeps {

class Dependences {
public:
    using Set = std::size_t;

    /// It is this thread's current one for as long as it lives.
    explicit Dependences(std::size_t inputs) : inputs_(inputs), outer_(std::exchange(active(), this)) {
        if (inputs >= INT_MAX) detail::fail<std::length_error>("a sparse derivative has too many columns");
        nodes_.push_back({0, 0, true});
        for (std::size_t j = 0; j < inputs; ++j) {
            members_.push_back(static_cast<int>(j));
            nodes_.push_back({j, j + 1, true});
        }
    }
    Dependences(const Dependences&) = delete;
    Dependences& operator=(const Dependences&) = delete;
    ~Dependences() { active() = outer_; }

    static Dependences& current() { return *active(); }

    template <class Number>
    static Number as(Set set) {
        if (std::uint64_t{set} >> std::min(std::numeric_limits<Number>::digits, 63) != 0)
            detail::fail<std::length_error>("this function is too long for its pattern to be found in float");
        return static_cast<Number>(set);
    }

    Set join(Set a, Set b) {
        if (a == 0 || b == 0 || a == b) return std::max(a, b);
        const Node left = nodes_.at(a);
        const Node right = nodes_.at(b);
        Node joined = {a, b, false};
        if (left.is_listed && right.is_listed) {
            int all[2 * most_listed];
            const int* members = members_.data();
            const auto count =
                static_cast<std::size_t>(std::set_union(members + left.first, members + left.second,
                                                        members + right.first, members + right.second, all) -
                                         all);
            if (count == left.second - left.first) return a;
            if (count == right.second - right.first) return b;
            if (count <= most_listed) {
                joined = {members_.size(), members_.size() + count, true};
                members_.insert(members_.end(), all, all + count);
            }
        }
        nodes_.push_back(joined);
        return nodes_.size() - 1;
    }

    /// The second derivative by any input of `a` and any of `b` may not be zero.
    void meet(Set a, Set b) {
        if (a != 0 && b != 0) meetings_.emplace_back(std::minmax(a, b));
    }

    /// A row for each set.
    template <class Number>
    Pattern first_order(const std::vector<Number>& sets) {
        Pattern pattern = start();
        for (const Number set : sets) {
            pending_.push_back(static_cast<Set>(set));
            append_row(pattern);
        }
        return pattern;
    }

    Pattern second_order() {
        std::sort(meetings_.begin(), meetings_.end());
        meetings_.erase(std::unique(meetings_.begin(), meetings_.end()), meetings_.end());
        // What a set meets, each of its parts meets. Later sets are made of earlier ones.
        std::vector<Set> met(nodes_.size());
        for (const auto& [a, b] : meetings_) {
            met[a] = join(met[a], b);
            met[b] = join(met[b], a);
        }
        for (Set set = met.size() - 1; set > inputs_; --set) {
            const Node node = nodes_[set];
            const auto hand_to = [&](Set part) { met[part] = join(met[part], met[set]); };
            if (node.is_listed) {
                for (std::size_t k = node.first; k < node.second; ++k) hand_to(static_cast<Set>(members_[k]) + 1);
            } else {
                hand_to(node.first);
                hand_to(node.second);
            }
        }
        met.resize(inputs_ + 1);
        met.erase(met.begin());
        return first_order(met);
    }

private:
    static constexpr std::size_t most_listed = 32;
    /// A range of `members_`, or two sets.
    struct Node {
        std::size_t first, second;
        bool is_listed;
    };

    static Dependences*& active() {
        ADJOIN_PER_THREAD Dependences* dependences = nullptr;
        return dependences;
    }

    Pattern start() {
        seen_.assign(nodes_.size(), -1);
        Pattern pattern;
        pattern.columns = static_cast<int>(inputs_);
        return pattern;
    }

    void append_row(Pattern& pattern) {
        const auto is_new = [&](Set set) { return std::exchange(seen_.at(set), pattern.rows) != pattern.rows; };
        while (!pending_.empty()) {
            const Set set = pending_.back();
            pending_.pop_back();
            if (set > inputs_ && !is_new(set)) continue;
            const Node& node = nodes_[set];
            if (!node.is_listed) pending_.insert(pending_.end(), {node.first, node.second});
            for (std::size_t k = node.first; node.is_listed && k < node.second; ++k)
                if (is_new(static_cast<Set>(members_[k]) + 1)) pattern.indices.push_back(members_[k]);
        }
        std::sort(pattern.indices.begin() + pattern.starts.back(), pattern.indices.end());
        pattern.end_row();
    }

    std::size_t inputs_;
    Dependences* outer_;
    std::vector<Node> nodes_;
    std::vector<int> members_, seen_;
    std::vector<Set> pending_;
    std::vector<std::pair<Set, Set>> meetings_;
};

/// These two are what generated code calls.
template <class Number, class A, class B>
Number join(A a, B b) {
    using Set = Dependences::Set;
    return Dependences::as<Number>(Dependences::current().join(static_cast<Set>(a), static_cast<Set>(b)));
}

template <class Number>
void meet(Number a, Number b) {
    Dependences::current().meet(static_cast<Dependences::Set>(a), static_cast<Dependences::Set>(b));
}

}  // namespace adjoin::sweeps
