// How large a tape is, and which parts of a program filled it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "partials.hpp"

namespace adjoin::active {

struct Statistics {
    std::size_t statements = 0;
    /// Of all statements. On a tape of partials, these are only the active ones.
    std::size_t arguments = 0;
    std::size_t externals = 0;
    /// The comparisons, and the like, that a replay checks.
    std::size_t tests = 0;
    std::size_t identifiers = 0;
    /// Of entries, values and one direction of adjoints.
    std::size_t bytes = 0;
    /// The most that any recording in this thread has had.
    std::size_t peak_bytes = 0;
    std::size_t allocated_bytes = 0;

    void count(EntryKind kind) {
        statements += kind == EntryKind::Statement ? 1 : 0;
        externals += kind == EntryKind::External ? 1 : 0;
        tests += kind == EntryKind::Test ? 1 : 0;
    }

    std::string report() const {
        std::string text;
        for (const auto& [label, number] : {std::pair{"statements", statements},
                                            {"arguments", arguments},
                                            {"external entries", externals},
                                            {"tests", tests},
                                            {"identifiers", identifiers},
                                            {"bytes", bytes},
                                            {"peak bytes", peak_bytes},
                                            {"allocated bytes", allocated_bytes}})
            text += std::string(label) + ": " + std::to_string(number) + "\n";
        return text;
    }
};

/// Bytes of tape by named scope. It adds up over recordings until it is cleared.
class Profile {
public:
    struct Row {
        std::string name;
        std::size_t calls = 0;
        /// Without, and with, the scopes inside it.
        std::size_t own_bytes = 0, total_bytes = 0;
    };

    /// The largest own share first.
    std::vector<Row> rows() const {
        std::vector<Row> sorted;
        for (const auto& named : rows_)
            if (named.second.calls > 0) sorted.push_back(named.second);
        std::sort(sorted.begin(), sorted.end(), [](const Row& a, const Row& b) {
            return a.own_bytes != b.own_bytes ? a.own_bytes > b.own_bytes : a.name < b.name;
        });
        return sorted;
    }

    std::string report() const {
        const auto cell = [](std::string text) {
            return text.insert(0, 13 - std::min<std::size_t>(text.size(), 12), ' ');
        };
        std::string text = cell("own bytes") + cell("total bytes") + cell("calls") + "  scope\n";
        for (const Row& row : rows())
            text += cell(std::to_string(row.own_bytes)) + cell(std::to_string(row.total_bytes)) +
                    cell(std::to_string(row.calls)) + "  " + row.name + "\n";
        return text;
    }

    void clear() {
        for (auto& named : rows_) named.second = {named.first};
    }

    void enter(const std::string& name, std::size_t bytes) {
        open_.push_back({&rows_.try_emplace(name, Row{name}).first->second, bytes, 0});
    }

    void leave(std::size_t bytes) {
        const Open scope = open_.back();
        open_.pop_back();
        // A reset within the scope may have left the tape shorter.
        const std::size_t total = bytes - std::min(bytes, scope.start);
        ++scope.row->calls;
        scope.row->own_bytes += total - std::min(total, scope.inner);
        if (std::none_of(open_.begin(), open_.end(), [&](const Open& outer) { return outer.row == scope.row; }))
            scope.row->total_bytes += total;
        if (!open_.empty()) open_.back().inner += total;
    }

private:
    struct Open {
        Row* row;
        std::size_t start, inner;
    };

    std::map<std::string, Row> rows_;
    std::vector<Open> open_;
};

/// Counts what is recorded during its life under a name, such as `__func__`.
template <class Variable>
class Scope {
public:
    explicit Scope(const std::string& name) { Variable::tape().profile().enter(name, Variable::tape().bytes()); }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { Variable::tape().profile().leave(Variable::tape().bytes()); }
};

}  // namespace adjoin::active
