// How a twin, which is an object with its numbers retyped, lines up with an object of the original type.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <unordered_map>
#include <utility>
#include <vector>

#if __cplusplus >= 202002L && __has_include(<span>)
#include <span>
#endif

#include "pointer.hpp"

namespace adjoin::retyped {

template <class Like, class T>
using ConstLike = std::conditional_t<std::is_const_v<Like>, const T, T>;

template <class T, class Original>
inline constexpr bool is_unchanged = std::is_same_v<std::remove_cv_t<T>, std::remove_cv_t<Original>>;

/// Bases and fields by reference, and what a reference member refers to by a pointer.
template <class... T>
std::tuple<T...> parts(T&&... each) {
    return std::tuple<T...>(std::forward<T>(each)...);
}

template <std::size_t number, class Twin>
auto& part(Twin& twin) {
    auto all = const_cast<std::remove_cv_t<Twin>&>(twin).adjoin_parts();
    if constexpr (std::is_reference_v<std::tuple_element_t<number, decltype(all)>>)
        return std::get<number>(all);
    else
        return *std::get<number>(all);
}

/// Generated code specialises these for the classes of the caller's objects. `Parts` has `of(object)`, in the order of
/// the twin's `adjoin_parts()`, and is keyed by the twin. `Subclasses` lists pairs of a twin and its original.
template <class Twin>
struct Parts;
template <class Twin>
struct Subclasses;

/// An explicit instantiation may name a private member, and a friend hands it on.
template <class Name>
struct Key {
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif
    friend constexpr auto revealed(Key key);
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif
};
template <class Name, auto member>
struct Reveal {
    friend constexpr auto revealed(Key<Name> /*key*/) { return member; }
};

template <class Twin, std::size_t number>
struct Hidden;

template <class T>
T& as_mutable(const T& member) {
    return const_cast<T&>(member);
}

/// The target of a private reference member.
template <class T>
T* referent(const void* object, std::size_t offset) {
    T* target = nullptr;
    std::memcpy(static_cast<void*>(&target), static_cast<const std::byte*>(object) + offset, sizeof target);
    return target;
}

/// Calls `visit(null twin, object)` with the types that an object has at run time.
template <class Twin, class Original, class Visit, class... Twins, class... Originals>
void with_class([[maybe_unused]] Original& object, const Visit& visit,
                std::tuple<std::pair<Twins, Originals>...>* /*classes*/) {
    const bool is_known =
        ((typeid(object) == typeid(Originals) &&
          (visit(static_cast<Twins*>(nullptr), static_cast<ConstLike<Original, Originals>&>(object)), true)) ||
         ...);
    if (!is_known) cannot_follow("an object whose class was not in the files given to adjoin diff");
}
template <class Twin, class Original, class Visit>
void with_class(Original& object, const Visit& visit) {
    if constexpr (std::is_polymorphic_v<Twin>)
        with_class<Twin>(object, visit, static_cast<typename Subclasses<std::remove_cv_t<Twin>>::List*>(nullptr));
    else
        visit(static_cast<std::remove_cv_t<Twin>*>(nullptr), object);
}

/// What the constructor of a class's twin takes its parts from.
template <class Maker, class Tuple>
struct Source {
    Maker& maker;
    Tuple originals;

    template <std::size_t part, class T>
    decltype(auto) take() {
        if constexpr (std::is_reference_v<T>)
            return *maker.template make<std::remove_reference_t<T>*>(std::get<part>(originals));
        else
            return maker.template make<std::remove_cv_t<T>>(std::get<part>(originals));
    }
    template <std::size_t part, class T>
    void fill(T& array) {
        maker.assign(array, std::get<part>(originals));
    }
    template <std::size_t part, class Base>
    auto base() {
        auto inner = Parts<Base>::of(std::get<part>(originals));
        return Source<Maker, decltype(inner)>{maker, inner};
    }
};

template <class Twins, class Others, class Visit, std::size_t... part>
void zip_tuples([[maybe_unused]] Twins&& twins, [[maybe_unused]] Others&& others, [[maybe_unused]] const Visit& visit,
                std::index_sequence<part...> /*parts*/) {
    (visit(std::get<part>(twins), std::get<part>(others)), ...);
}
template <class Twins, class Others, class Visit>
void zip_tuples(Twins&& twins, Others&& others, const Visit& visit) {
    zip_tuples(twins, others, visit, std::make_index_sequence<std::tuple_size_v<std::decay_t<Twins>>>());
}

/// Note [Shapes]
/// `make(maker, original)` builds a twin. `zip(twin, other, visit)` visits each child with its counterpart in an object
/// of the original type. `reshape(twin, other)` gives that object the twin's number of children.
struct FixedShape {
    template <class T, class Other>
    static void reshape(const T& /*twin*/, Other& /*other*/) {}
};

template <class T>
struct Shape : FixedShape {
    template <class Maker, class Original>
    static auto make(Maker& maker, Original& original) {
        auto originals = Parts<T>::of(original);
        return T::adjoin_make(Source<Maker, decltype(originals)>{maker, originals});
    }
    template <class Other, class Visit>
    static void zip(T& twin, Other& other, const Visit& visit) {
        zip_tuples(twin.adjoin_parts(), Parts<T>::of(other), visit);
    }
};

struct ElementsShape : FixedShape {
    template <class T, class Other, class Visit>
    static void zip(T& twin, Other& other, const Visit& visit) {
        if (std::size(other) < std::size(twin))
            detail::fail<std::out_of_range>("adjoin: an adjoint is shorter than its vector");
        auto counterpart = std::begin(other);
        for (auto& element : twin) visit(element, *counterpart++);
    }
};

template <class T, std::size_t count>
struct Shape<T[count]> : ElementsShape {};

template <class T, std::size_t count>
struct Shape<std::array<T, count>> : ElementsShape {
    template <class Maker, class Original>
    static std::array<T, count> make(Maker& maker, Original& original) {
        std::array<T, count> twin{};
        maker.assign_elements(twin, original);
        return twin;
    }
};

template <class Sequence>
struct SequenceShape : ElementsShape {
    using T = typename Sequence::value_type;

    template <class Maker, class Original>
    static Sequence make(Maker& maker, Original& original) {
        Sequence twin;
        constexpr bool is_vector = std::is_same_v<Sequence, std::vector<T, typename Sequence::allocator_type>>;
        if constexpr (is_vector) {
            twin.reserve(original.size());
            maker.claim(original.data(), original.size());
        }
        for (auto& element : original) {
            if constexpr (!is_vector) maker.claim(&element, 1);
            twin.push_back(maker.template make<T>(element));
        }
        return twin;
    }

    template <class Other>
    static void reshape(const Sequence& twin, Other& other) {
        while (other.size() > twin.size()) other.pop_back();
        if constexpr (std::is_default_constructible_v<typename Other::value_type>) {
            while (other.size() < twin.size()) other.emplace_back();
        }
        if (other.size() < twin.size()) cannot_follow("a new element of the caller's that has no default constructor");
    }
};

template <class T, class Allocator>
struct Shape<std::vector<T, Allocator>> : SequenceShape<std::vector<T, Allocator>> {};
template <class T>
struct Shape<std::deque<T>> : SequenceShape<std::deque<T>> {};
template <class T>
struct Shape<std::list<T>> : SequenceShape<std::list<T>> {};

template <class Map>
struct MapShape {
    template <class Maker, class Original>
    static Map make(Maker& maker, Original& original) {
        Map twin;
        for (auto& entry : original) {
            maker.claim(&entry.second, 1);
            twin.emplace(entry.first, maker.template make<typename Map::mapped_type>(entry.second));
        }
        return twin;
    }
    template <class Other, class Visit>
    static void zip(Map& twin, Other& other, const Visit& visit) {
        for (auto& entry : twin) visit(entry.second, other.at(entry.first));
    }
    template <class Other>
    static void reshape(const Map& twin, Other& other) {
        for (auto entry = other.begin(); entry != other.end();)
            entry = twin.count(entry->first) > 0 ? std::next(entry) : other.erase(entry);
        if constexpr (std::is_default_constructible_v<typename Other::mapped_type>) {
            for (const auto& entry : twin) other.try_emplace(entry.first);
        }
    }
};

template <class K, class T>
struct Shape<std::map<K, T>> : MapShape<std::map<K, T>> {};
template <class K, class T>
struct Shape<std::unordered_map<K, T>> : MapShape<std::unordered_map<K, T>> {};

template <class Tuple, class... T>
struct TupleShape : FixedShape {
    template <class Maker, class Original>
    static Tuple make(Maker& maker, Original& original) {
        return std::apply([&](auto&... each) { return Tuple{maker.template make<std::remove_cv_t<T>>(each)...}; },
                          original);
    }
    template <class Other, class Visit>
    static void zip(Tuple& twin, Other& other, const Visit& visit) {
        zip_tuples(twin, other, visit);
    }
};

template <class A, class B>
struct Shape<std::pair<A, B>> : TupleShape<std::pair<A, B>, A, B> {};
template <class... T>
struct Shape<std::tuple<T...>> : TupleShape<std::tuple<T...>, T...> {};

template <class T>
struct Shape<std::complex<T>> : FixedShape {
    template <class Complex>
    static auto* halves(Complex& number) {
        return reinterpret_cast<ConstLike<Complex, typename Complex::value_type>*>(&number);
    }

    template <class Maker, class Original>
    static std::complex<T> make(Maker& maker, Original& original) {
        return {maker.template make<T>(halves(original)[0]), maker.template make<T>(halves(original)[1])};
    }
    template <class Other, class Visit>
    static void zip(std::complex<T>& twin, Other& other, const Visit& visit) {
        for (const int half : {0, 1}) visit(halves(twin)[half], halves(other)[half]);
    }
};

template <class T>
struct Shape<std::optional<T>> {
    template <class Maker, class Original>
    static std::optional<T> make(Maker& maker, Original& original) {
        return original ? std::optional<T>(maker.template make<T>(*original)) : std::nullopt;
    }
    template <class Other, class Visit>
    static void zip(std::optional<T>& twin, Other& other, const Visit& visit) {
        if (twin) visit(*twin, other.value());
    }
    template <class Other>
    static void reshape(const std::optional<T>& twin, Other& other) {
        if (!twin) other.reset();
        if constexpr (std::is_default_constructible_v<typename Other::value_type>) {
            if (twin && !other) other.emplace();
        }
    }
};

template <class T>
struct Shape<std::unique_ptr<T>> {
    template <class Maker, class Original>
    static std::unique_ptr<T> make(Maker& maker, Original& original) {
        std::unique_ptr<T> twin;
        if (original)
            with_class<T>(*original, [&](auto* kind, auto& object) {
                using Twin = std::remove_pointer_t<decltype(kind)>;
                maker.claim(&object, 1);
                // NOLINTNEXTLINE(modernize-make-unique): it need not be movable.
                twin.reset(new Twin(maker.template make<Twin>(object)));
            });
        return twin;
    }
    template <class Other, class Visit>
    static void zip(std::unique_ptr<T>& twin, Other& other, const Visit& visit) {
        if (!twin) return;
        if (!other) cannot_follow("a pointer that owns an object where the caller's owns none");
        with_class<T>(*other, [&](auto* kind, auto& object) {
            using Twin = std::remove_pointer_t<decltype(kind)>;
            T& owned = *twin;
            if constexpr (std::is_polymorphic_v<T>) {
                if (typeid(owned) != typeid(Twin))
                    cannot_follow("an object of the caller's being replaced by one of another class");
            }
            visit(static_cast<Twin&>(as_mutable(owned)), object);
        });
    }
    template <class Other>
    static void reshape(const std::unique_ptr<T>& twin, Other& other) {
        if (!twin) other.reset();
    }
};

/// Whether it leads to a twin that it does not own.
template <class T>
inline constexpr bool is_link = std::is_pointer_v<T> || is_pointer<T>;
template <class T>
inline constexpr bool is_link<std::shared_ptr<T>> = true;

#ifdef __cpp_lib_span
template <class T, std::size_t extent>
struct Shape<std::span<T, extent>> : ElementsShape {
    template <class Maker, class Original>
    static std::span<T, extent> make(Maker& maker, Original& original) {
        return std::span<T, extent>(maker.template objects<std::remove_cv_t<T>>(original.data(), original.size()),
                                    original.size());
    }
};
#endif

/// Hands a visitor each `number`, `link` and `unchanged` part of a twin with its counterpart, and has it `enter` the
/// rest.
template <class Twin, class Other, class Visitor>
void walk(Twin& given, Other& other, Visitor& visitor) {
    using T = std::remove_cv_t<Twin>;
    T& twin = const_cast<T&>(given);
    if constexpr (is_unchanged<T, Other>) {
        visitor.unchanged(twin, other);
    } else if constexpr (active::is_active_type<T> && !std::is_array_v<T>) {
        visitor.number(twin, other);
    } else if constexpr (is_link<T>) {
        visitor.link(twin, other);
    } else {
        visitor.enter(twin, other);
        Shape<T>::zip(twin, other, [&](auto& child, auto& counterpart) { walk(child, counterpart, visitor); });
    }
}

struct Visitor {
    template <class T, class Other>
    void unchanged(T& /*twin*/, Other& /*other*/) {}
    template <class T, class Other>
    void link(T& /*twin*/, Other& /*other*/) {}
    template <class T, class Other>
    void enter(T& /*twin*/, Other& /*other*/) {}
};

template <class Action>
struct NumberVisitor : Visitor {
    Action number;
};

/// Calls `action(number, counterpart)` for each number that a twin owns.
template <class Twin, class Other, class Action>
void for_each_number(Twin& twin, Other& other, const Action& action) {
    NumberVisitor<const Action&> visitor = {{}, action};
    walk(twin, other, visitor);
}

/// For a number that may never have been assigned, such as an output. If so, its adjoint is only ever added zero.
template <class Variable>
active::Id recorded_id(const Variable& number) {
    const active::Id id = number.unchecked_id();
    return id <= Variable::tape().identifiers().highest() ? id : 0;
}

template <class T>
bool is_same_number(T a, T b) {
    return a == b ? std::signbit(a) == std::signbit(b) : std::isnan(a) && std::isnan(b);
}

/// Copies a twin's values to its original. It leaves alone what is const, and numbers that are the same.
struct Storer : Visitor {
    template <class T, class Other>
    void number(T& twin, Other& other) {
        if constexpr (!std::is_const_v<Other>) {
            if (!is_same_number(twin.value(), other)) other = twin.value();
        }
    }
    template <class T, class Other>
    void unchanged(T& twin, Other& other) {
        if constexpr (std::is_const_v<Other>) {
            return;
        } else if constexpr (std::is_array_v<T>) {
            for (std::size_t i = 0; i < std::size(twin); ++i) unchanged(twin[i], other[i]);
        } else if constexpr (std::is_scalar_v<T>) {
            if (other != twin) other = twin;
        } else if constexpr (std::is_copy_assignable_v<T>) {
            other = twin;
        }
    }
    template <class T, class Other>
    void enter(T& twin, Other& other) {
        if constexpr (!std::is_const_v<Other>) Shape<T>::reshape(twin, other);
    }
};

}  // namespace adjoin::retyped
