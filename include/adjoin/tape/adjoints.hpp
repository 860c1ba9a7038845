// The adjoint of each identifier.
#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <vector>

#include "identifiers.hpp"

namespace adjoin::active {

/// `Adjoint` is the tape's value type, or `Directions` of it. All start as zero.
template <class Adjoint>
class Adjoints {
public:
    /// Adds to a variable's adjoint. A passive variable has none.
    template <class Variable>
    void seed(const Variable& variable, const Adjoint& weight) {
        if (!variable.is_active()) return;
        auto& identifiers = Variable::tape().identifiers();
        if (variable.id() > identifiers.highest())
            detail::fail<std::logic_error>("adjoin: this value is left from an earlier recording, or another thread");
        identifiers.pin(variable.id());
        cover(identifiers.highest())[variable.id()] += weight;
    }

    Adjoint operator[](Id id) const { return id < all_.size() ? all_[id] : Adjoint(); }
    template <class Variable>
    Adjoint of(const Variable& variable) const {
        return (*this)[variable.id()];
    }

    void clear() { std::fill(all_.begin(), all_.end(), Adjoint()); }
    void clear(Id first, Id last) {
        for (std::size_t id = first; id <= last && id < all_.size(); ++id) all_[id] = Adjoint();
    }

    /// Makes room up to an identifier.
    Adjoint* cover(Id highest) {
        if (all_.size() <= highest) all_.resize(std::size_t(highest) + 1);
        return all_.data();
    }

    std::size_t bytes() const { return all_.capacity() * sizeof(Adjoint); }

private:
    std::vector<Adjoint> all_;
};

}  // namespace adjoin::active
