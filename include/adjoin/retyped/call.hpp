// One call of a derivative on the tape: twins of the arguments go in, and values and adjoints come out.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "claims.hpp"
#include "inputs.hpp"

namespace adjoin::retyped {

/// What the signature and the globals allow, which decides how much is spent on overlap.
enum class Access : std::uint8_t { Reads, Writes, WritesWithRegions };

/// A region, and the added parameters that go with it.
struct Marked : Region {
    struct Mark {
        void* first = nullptr;
        Role role = Role::Input;
    };

    using Region::Region;
    std::array<Mark, most_channels> marks;

    void mark(const void* first, Role role) {
        if (Mark& own = marks[channel_of(role)]; !own.first) own = {const_cast<void*>(first), role};
    }
};

template <class Recording, class T, class Original>
class Elements;

/// Note [Recordings]
/// A call lines numbers up with those of the added parameters, all of which it calls adjoints. What they mean is left
/// to its recording, which is told of each input (`add`, `attach`) and output (`seed`, `add_output`), and has the
/// derivative worked out by `finish`.
template <class Recording>
class BasicCall {
    template <class T>
    using Variable = Active<typename Recording::Tape, T>;

public:
    template <class... Settings>
    explicit BasicCall(Access access, Settings... settings)
        : access_(access), recording_(settings...), outer_(std::exchange(current_, this)) {}
    BasicCall(const BasicCall&) = delete;
    BasicCall& operator=(const BasicCall&) = delete;
    ~BasicCall() {
        // Twins may record as they are destroyed.
        copies_.clear();
        roots_.clear();
        regions_.clear();
        current_ = outer_;
    }

    static BasicCall& current() { return *current_; }
    Recording& recording() { return recording_; }

    /// A twin that is a copy.
    template <class T, class Original>
    T make(Original& original) {
        if constexpr (is_unchanged<T, Original>) {
            return original;
        } else if constexpr (active::is_active_type<T>) {
            return make_number(original);
        } else if constexpr (is_pointer<T>) {
            return make_region<T>(original);
        } else if constexpr (std::is_pointer_v<T>) {
            return original ? &object<std::remove_cv_t<std::remove_pointer_t<T>>>(*original, any_adjoint()) : nullptr;
        } else if constexpr (is_link<T>) {
            auto* target = original.get();
            return T(original, make<typename T::element_type*>(target));
        } else {
            return Shape<T>::make(*this, original);
        }
    }

    /// The twin of an object that the caller keeps. Objects that cannot change share one only if their adjoints do.
    template <class T, class Original>
    T& object(Original& original, const void* adjoint = nullptr) {
        T* twin = nullptr;
        with_class<T>(original, [&](auto* kind, auto& whole) {
            twin = objects<std::remove_pointer_t<decltype(kind)>>(&whole, 1, adjoint);
        });
        originals_.emplace(twin, &original);
        return *twin;
    }
    template <class T, class Original>
    T* object_at(Original* original, const void* adjoint = nullptr) {
        return original ? &object<T>(*original, adjoint) : nullptr;
    }

    /// The twin of a global.
    template <class T, class Original>
    ADJOIN_BODY T& global(Original& original) {
        Recent& recent = recent_[address_of(&original) / 8 % recent_.size()];
        if (recent.original != &original || recent.type != type_key<T>())
            recent = {&original, type_key<T>(), &object<T>(original)};
        return *static_cast<T*>(recent.twin);
    }

    /// A copy that lasts until the call ends.
    template <class T, class Original>
    const T& keep_copy(const Original& original) {
        // NOLINTNEXTLINE(modernize-make-shared): it need not be movable.
        return *static_cast<const T*>(copies_.emplace_back(std::shared_ptr<T>(new T(make<T>(original)))).get());
    }

    /// An argument that has no twin, but might lie within an object that has.
    template <class T>
    void keep_apart(T* argument) const {
        for (const Root* root : claims_.overlapping(argument, argument ? 1 : 0))
            if (root->is_writable || !std::is_const_v<T>) cannot_follow_overlap();
    }

    /// Makes the numbers of a twin inputs.
    template <class T, class Adjoint>
    void mark(T& twin, Adjoint& adjoint, Role role = Role::Input) {
        Marker marker = {{}, *this, role};
        walk(twin, adjoint, marker);
    }
    /// The same for an object, which if it is an output takes its weights from the adjoint at the end.
    template <class T, class Adjoint>
    void mark_object(T& twin, Adjoint& adjoint, Role role = Role::Input) {
        if (!marked_.emplace(&twin, &adjoint).second) return;
        with_class<T>(adjoint, [&](auto* kind, auto& whole) {
            auto& own = static_cast<std::remove_pointer_t<decltype(kind)>&>(as_mutable(twin));
            mark(own, whole, role);
            if (role == Role::Output) seeders_.emplace_back([this, &own, &whole] { consume(own, whole); });
        });
    }
    /// For a view that is passed by value.
    template <class T, class Adjoint>
    void mark_view(T view, Adjoint adjoint, Role role = Role::Input) {
        mark(view, adjoint, role);
        if (role == Role::Output) seeders_.emplace_back([this, view, adjoint]() mutable { consume(view, adjoint); });
    }

    /// Runs the retyped function, and writes what it changed to the caller's memory, also if it throws.
    template <class Function>
    auto run(const Function& function) {
#if ADJOIN_EXCEPTIONS
        try {
            return function();
        } catch (...) {
            store();
            throw;
        }
#else
        return function();
#endif
    }

    template <class T, class Weight>
    void seed(T& result, const Weight& weight) {
        for_each_number(result, weight,
                        [this](auto& number, auto value) { recording_.seed(number, static_cast<double>(value)); });
    }
    /// Makes the numbers of a twin outputs.
    template <class T, class Adjoint>
    void consume(T& twin, Adjoint& adjoint) {
        for_each_number(twin, adjoint,
                        [this](auto& number, auto& weight) { recording_.add_output(number, as_mutable(weight)); });
    }

    /// For a function that calls code without a body, which must have left the twinned memory alone.
    void expect_unchanged() { checks_constants_ = true; }

    void finish() {
        store();
        // Only now has all that the function itself wrote arrived.
        is_checking_ = checks_constants_;
        if (is_checking_) store();
        is_checking_ = false;
        for (const auto& seeder : seeders_) seeder();
        recording_.finish();
    }

    /// `original` is any object of the type, so that no constructor of the user's has to run.
    template <class Original, class T>
    Original result(T& twin, Original original = {}) {
        Writer writer = {{}, *this};
        walk(twin, original, writer);
        return original;
    }

    // The rest serves shapes. See Note [Shapes].
    template <class T, class Original>
    void assign(T& twin, Original& original) {
        if constexpr (std::is_array_v<T>)
            assign_elements(twin, original);
        else
            as_mutable(twin) = make<std::remove_cv_t<T>>(original);
    }
    template <class T, class Original>
    void assign_elements(T& twin, Original& original) {
        for (std::size_t i = 0; i < std::size(twin); ++i) assign(twin[i], original[i]);
    }

    /// The root that is being made has these objects too.
    template <class Original>
    void claim(Original* first, std::size_t count) {
        if (owner_) claims_.add(first, count * sizeof(Original), owner_);
    }

    template <class T, class Original>
    T* objects(Original* first, std::size_t count, const void* adjoint = nullptr) {
        if (count == 0) return nullptr;
        T* twins = shared_twins<T>(first, count, adjoint);
        const bool is_new = !twins;
        if (is_new) twins = new_twins<T>(first, count, adjoint);
        if (is_new || !std::is_const_v<Original>)
            storers_.emplace_back([this, twins, first, count] {
                Writer writer = {{}, *this};
                for (std::size_t i = 0; i < count; ++i) walk(twins[i], first[i], writer);
            });
        return twins;
    }

private:
    template <class, class, class>
    friend class Elements;

    /// A number's cell.
    struct Cell {
        Region* region;
        std::ptrdiff_t index;
    };

    struct Recent {
        const volatile void* original = nullptr;
        const void* type = nullptr;
        void* twin = nullptr;
    };

    struct Marker : Visitor {
        BasicCall& call;
        Role role;

        /// Nothing is written through a pointer to const.
        template <class Target>
        Role role_of() const {
            return role == Role::Output && std::is_const_v<Target> ? Role::Input : role;
        }

        template <class T, class Adjoint>
        void number(Variable<T>& twin, Adjoint& adjoint) {
            const T* anywhere = nullptr;
            if (twin.is_active()) return call.recording_.attach(twin, anywhere, &as_mutable(adjoint), role);
            call.recording_.add(twin, anywhere, &as_mutable(adjoint), role);
        }
        template <class T, class Adjoint>
        void link(Pointer<T>& twin, Adjoint& adjoint) {
            if (twin.region()) static_cast<Marked*>(twin.region())->mark(adjoint, role_of<T>());
        }
        template <class Link, class Adjoint>
        void link(Link& twin, Adjoint& adjoint) {
            if (twin && adjoint) call.mark_object(*twin, *adjoint, role_of<std::remove_reference_t<decltype(*twin)>>());
        }
    };

    struct Writer : Storer {
        BasicCall& call;

        template <class T, class Other>
        void number(T& twin, Other& other) {
            if (call.is_checking_ && !is_same_number(twin.value(), other))
                cannot_follow("a function without a body that changes an argument");
            Storer::number(twin, other);
        }

        template <class T, class Other>
        void link(Pointer<T>& twin, Other& other) {
            if constexpr (!std::is_const_v<Other>) {
                const std::uintptr_t address =
                    twin && !twin.region() ? call.original_of(static_cast<T*>(twin)) : twin.address();
                // NOLINTNEXTLINE(performance-no-int-to-ptr): it is the caller's address.
                if (address_of(other) != address) other = reinterpret_cast<Other>(address);
            }
        }
        template <class Link, class Other>
        void link(Link& twin, Other& other) {
            if constexpr (!std::is_const_v<Other>) {
                const auto found = twin ? call.originals_.find(&*twin) : call.originals_.end();
                const void* target = found == call.originals_.end() ? nullptr : found->second;
                if (twin && !target) cannot_follow("a pointer to the function's memory being left with the caller");
                if (target == (other ? &*other : nullptr)) return;
                if constexpr (std::is_pointer_v<Other>)
                    other = static_cast<Other>(const_cast<void*>(target));
                else if (target)
                    cannot_follow("a shared pointer of the caller's being changed");
                else
                    other.reset();
            }
        }
    };

    const void* any_adjoint() const { return this; }

    /// Where the caller has the original of a part of a twin.
    template <class T>
    std::uintptr_t original_of(T* part) {
        if (places_.empty()) {
            Root::Index all;
            for (const Root& root : roots_)
                if (root.list_parts) root.list_parts(all);
            for (const auto& [key, twin] : all) places_[{twin, key.second}] = key.first;
        }
        const auto found = places_.find({part, type_key<std::remove_cv_t<T>>()});
        if (found == places_.end()) cannot_follow("a pointer to the function's memory being left with the caller");
        return found->second;
    }

    void store() {
        for (const auto& storer : storers_) storer();
    }

    template <class Original>
    auto make_number(Original& original) {
        using T = std::remove_cv_t<Original>;
        Variable<T> number = original;
        if (access_ != Access::WritesWithRegions) return number;
        if (const auto cell = cells_.find(&original);
            owner_ && cell != cells_.end() && (owner_->is_writable || cell->second.region->is_writable()))
            cannot_follow_overlap();
        // A region with an adjoint may reach it later, and must then know whether it has changed.
        if (!std::is_const_v<Original>) recording_.add(number, &original, static_cast<T*>(nullptr), Role::Input);
        return number;
    }

    template <class T, class Original>
    T make_region(Original* first) {
        if (!first) return nullptr;
        using Made = Elements<Recording, typename T::value_type, Original>;
        return T(regions_.emplace_back(std::make_unique<Made>(*this, first)).get(), 0);
    }

    /// Twins that exist and have to be used, or null.
    template <class T, class Original>
    T* shared_twins(Original* first, std::size_t count, const void* adjoint) {
        const std::vector<Root*> roots = claims_.overlapping(first, count * sizeof(Original));
        for (Root* root : roots) {
            const bool must_share = root->is_writable || !std::is_const_v<Original>;
            if (!must_share && adjoint != any_adjoint() && adjoint != root->adjoint) continue;
            T* twins = root->find<T>(first);
            const bool is_whole = twins && (count == 1 || root->find<T>(first + count - 1) == twins + count - 1);
            if (must_share && (!is_whole || roots.size() > 1)) cannot_follow_overlap();
            if (is_whole) return twins;
        }
        return nullptr;
    }

    /// The root is known before its twin is made, since that may lead back to it.
    template <class T, class Original>
    T* new_twins(Original* first, std::size_t count, const void* adjoint, void* room = nullptr) {
        const auto made = std::make_shared<std::size_t>(0);
        const std::shared_ptr<std::byte> bytes = room ? detail::Bytes() : detail::new_bytes(count * sizeof(T));
        T* twins = static_cast<T*>(room ? room : bytes.get());
        Root& root = roots_.emplace_back();
        root.is_writable = !std::is_const_v<Original>;
        root.adjoint = adjoint == any_adjoint() ? nullptr : adjoint;
        root.original = address_of(first);
        root.type = type_key<T>();
        root.twin = std::shared_ptr<void>(twins, [made, bytes](T* all) { std::destroy_n(all, *made); });
        Root* outer = std::exchange(owner_, &root);
        claim(first, count);
        for (; *made < count; ++*made) construct(twins[*made], first[*made]);
        owner_ = outer;
        root.list_parts = [twins, first, count](Root::Index& index) {
            PartLister lister = {{}, index};
            for (std::size_t i = 0; i < count; ++i) walk(twins[i], first[i], lister);
        };
        return twins;
    }

    template <class T, class Original>
    void construct(T& room, Original& original) {
        if constexpr (std::is_array_v<T>) {
            for (std::size_t i = 0; i < std::size(room); ++i) construct(room[i], original[i]);
        } else {
            ::new (const_cast<void*>(static_cast<const void*>(&room))) T(make<std::remove_cv_t<T>>(original));
        }
    }

    static inline thread_local BasicCall* current_ = nullptr;

    Access access_;
    bool checks_constants_ = false, is_checking_ = false;
    Recording recording_;
    BasicCall* outer_;
    std::deque<Root> roots_;
    Root* owner_ = nullptr;
    Claims claims_;
    std::vector<std::shared_ptr<void>> copies_;
    std::vector<std::unique_ptr<Region>> regions_;
    /// By the caller's address, if anything can be written.
    std::unordered_multimap<const void*, Cell> cells_;
    std::map<const void*, const void*> originals_;
    std::map<std::pair<const void*, const void*>, std::uintptr_t> places_;
    std::set<std::pair<const void*, const void*>> marked_;
    std::deque<std::function<void()>> storers_, seeders_;
    std::array<Recent, 31> recent_;
};

using Call = BasicCall<Inputs>;

}  // namespace adjoin::retyped
