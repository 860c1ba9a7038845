// Which of the caller's memory already has a twin, so that arguments that overlap share one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "shapes.hpp"

namespace adjoin::retyped {

[[noreturn]] inline void cannot_follow_overlap() { cannot_follow("arguments that overlap in this way"); }

/// The twin of an object of the caller's, or of an array of them.
struct Root {
    /// By the caller's address and the twin's type.
    using Index = std::map<std::pair<std::uintptr_t, const void*>, void*>;

    bool is_writable = false;
    const void* adjoint = nullptr;
    std::uintptr_t original = 0;
    const void* type = nullptr;
    std::shared_ptr<void> twin;
    /// Set once the twin is complete.
    std::function<void(Index&)> list_parts;

    /// The twin of any part of it, or null.
    template <class T>
    T* find(const void* address) {
        if (address_of(address) == original && type == type_key<T>()) return static_cast<T*>(twin.get());
        if (index_.empty() && list_parts) list_parts(index_);
        const auto found = index_.find({address_of(address), type_key<T>()});
        return found == index_.end() ? nullptr : static_cast<T*>(found->second);
    }

private:
    Index index_;
};

struct PartLister : Visitor {
    Root::Index& index;

    template <class T, class Other>
    void enter(T& twin, Other& other) {
        index[{address_of(&other), type_key<T>()}] = &twin;
    }
    template <class T, class Other>
    void number(T& twin, Other& other) {
        enter(twin, other);
    }
    template <class T, class Other>
    void unchanged(T& twin, Other& other) {
        enter(twin, other);
    }
};

class Claims {
public:
    /// The roots that may have some of these bytes.
    std::vector<Root*> overlapping(const void* begin, std::size_t size) const {
        std::vector<Root*> roots;
        for (auto span = first_from(address_of(begin)); span != spans_.end() && span->first < address_of(begin) + size;
             ++span)
            for (Root* root : span->second.roots)
                if (std::find(roots.begin(), roots.end(), root) == roots.end()) roots.push_back(root);
        return roots;
    }

    /// Two twins of the same memory are right only if neither changes.
    void add(const void* start, std::size_t size, Root* root) {
        if (size == 0) return;
        std::uintptr_t begin = address_of(start);
        Span joined = {begin + size, overlapping(start, size)};
        for (const Root* other : joined.roots)
            if (other != root && (other->is_writable || root->is_writable)) cannot_follow_overlap();
        joined.roots.push_back(root);
        for (auto span = first_from(begin); span != spans_.end() && span->first < joined.end;
             span = spans_.erase(span)) {
            begin = std::min(begin, span->first);
            joined.end = std::max(joined.end, span->second.end);
        }
        spans_.emplace(begin, std::move(joined));
    }

private:
    struct Span {
        std::uintptr_t end;
        std::vector<Root*> roots;
    };
    using Spans = std::map<std::uintptr_t, Span>;

    Spans::const_iterator first_from(std::uintptr_t address) const {
        const auto after = spans_.upper_bound(address);
        return after != spans_.begin() && std::prev(after)->second.end > address ? std::prev(after) : after;
    }

    /// They do not overlap.
    Spans spans_;
};

}  // namespace adjoin::retyped
