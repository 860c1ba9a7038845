// The region behind a pointer that the caller passes. See Note [Regions].
#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

#include "call.hpp"

namespace adjoin::retyped {

template <class Recording, class T, class Original>
class Elements : public Marked {
    using Owner = BasicCall<Recording>;
    using Adjoint = std::remove_cv_t<Original>;
    static constexpr bool is_number = std::is_floating_point_v<Adjoint>;
    static constexpr bool writes = !std::is_const_v<Original>;

public:
    Elements(Owner& call, Original* first)
        : Marked(first, sizeof(Original), sizeof(T), type_key<T>()), call_(call), first_(first) {
        call.storers_.emplace_back([this] {
            typename Owner::Writer writer = {{}, call_};
            if (writes || !is_number || call_.is_checking_)
                for_each_cell([&](std::ptrdiff_t index) { walk(twin(index), first_[index], writer); });
        });
        if (!writes) return;
        call.seeders_.emplace_back([this] {
            if (marks[0].role != Role::Output || !marks[0].first) return;
            for_each_cell([&](std::ptrdiff_t index) { call_.consume(twin(index), *adjoint(index)); });
        });
    }

    bool is_writable() const override { return writes; }

private:
    T& twin(std::ptrdiff_t index) { return *static_cast<T*>(at(index)); }
    Adjoint* adjoint(std::ptrdiff_t index, std::size_t channel = 0) const {
        return marks[channel].first ? static_cast<Adjoint*>(marks[channel].first) + index : nullptr;
    }

    void* fetch(std::ptrdiff_t index) override {
        Original* original = first_ + index;
        bool may_have_changed = false;
        T* cell = call_.access_ == Access::Reads ? nullptr : shared_cell(index, may_have_changed);
        if (!cell) {
            cell = static_cast<T*>(allocate(index));
            if constexpr (is_number) {
                ::new (cell) T(call_.make_number(*original));
            } else {
                call_.template new_twins<T>(original, 1, adjoint(index), cell);
            }
        }
        if (is_number && call_.access_ != Access::Reads)
            call_.cells_.emplace(original, typename Owner::Cell{this, index});

        for (std::size_t channel = 0; channel < Recording::channels; ++channel) {
            Adjoint* own = adjoint(index, channel);
            if (own && may_have_changed) attach(*cell, index, *own, marks[channel].role);
            if (own && !may_have_changed) call_.mark(*cell, *own, marks[channel].role);
        }
        return cell;
    }

    /// Another argument's twin of the same element, if either can be written.
    T* shared_cell(std::ptrdiff_t index, bool& may_have_changed) {
        Original* original = first_ + index;
        bool must_share = writes;
        for (const Root* root : call_.claims_.overlapping(original, sizeof(Original)))
            may_have_changed = may_have_changed || root->is_writable;
        const auto [begin, end] = call_.cells_.equal_range(original);
        for (auto other = begin; other != end; ++other)
            may_have_changed = may_have_changed || other->second.region->is_writable();
        must_share = must_share || may_have_changed;
        if (!must_share) return nullptr;

        // The writer's twin is the one for all, and else one that has a derivative.
        T* cell = call_.template shared_twins<T>(const_cast<Adjoint*>(original), 1, nullptr);
        for (auto other = begin; other != end; ++other) {
            if (other->second.region->type() != type()) cannot_follow_overlap();
            T* theirs = static_cast<T*>(other->second.region->at(other->second.index));
            if constexpr (is_number) {
                if (cell && cell != theirs && !cell->is_active()) *cell = *theirs;
            }
            if (!cell) cell = theirs;
            other->second.region->slot(other->second.index) = cell;
        }
        return cell;
    }

    /// Gives adjoints to those numbers of a shared twin that are still as the caller passed them.
    void attach(T& cell, std::ptrdiff_t index, Adjoint& whole, Role role) {
        if (!std::is_trivially_copyable_v<T>) cannot_follow_overlap();
        const auto* start = reinterpret_cast<const std::byte*>(&whole);
        for_each_number(cell, whole, [&](auto& number, auto& target) {
            const std::byte* original = reinterpret_cast<const std::byte*>(first_ + index) +
                                        (reinterpret_cast<const std::byte*>(&target) - start);
            auto* own = &as_mutable(target);
            call_.recording_.attach(number, reinterpret_cast<const std::remove_pointer_t<decltype(own)>*>(original),
                                    own, role);
        });
    }

    Owner& call_;
    Original* first_;
};

/// The twin of what a function without one returns.
template <class T, class Running = Call, class Original>
decltype(auto) twin_of(Original&& original) {
    if constexpr (std::is_reference_v<Original>)
        return Running::current().template keep_copy<T>(original);
    else
        return Running::current().template make<T>(std::as_const(original));
}

/// The twin of a global, in the call that is running.
template <class T, class Original>
ADJOIN_INLINE ConstLike<Original, T>& global(Original& original) {
    return Call::current().global<T>(original);
}

}  // namespace adjoin::retyped
