// A compiled function and its compiled derivative, as one entry on a tape.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "shapes.hpp"

namespace adjoin::retyped {

enum class Use : std::uint8_t { Constant, Input, Output };

/// A pointer with a length.
template <class T>
struct Stretch {
    T first;
    std::size_t count;

    T begin() const { return first; }
    T end() const { return first + count; }
    std::size_t size() const { return count; }
};

template <class T>
struct Shape<Stretch<T>> : ElementsShape {
    template <class Other>
    static void reshape(const Stretch<T>& twin, Other& other) {
        other.resize(twin.count);
    }
};

/// Makes a twin without a derivative from an original that holds no pointer.
struct Loader {
    template <class T, class Original>
    T make(Original& original) {
        if constexpr (is_unchanged<T, Original> || active::is_active_type<T>)
            return original;
        else
            return Shape<T>::make(*this, original);
    }
    template <class T, class Original>
    void assign(T& twin, Original& original) {
        if constexpr (std::is_array_v<T>)
            assign_elements(twin, original);
        else
            twin = make<T>(original);
    }
    template <class T, class Original>
    void assign_elements(T& twin, Original& original) {
        for (std::size_t i = 0; i < std::size(twin); ++i) assign(twin[i], original[i]);
    }
    template <class T>
    static void claim(T* /*first*/, std::size_t /*count*/) {}
};

template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;

/// Gives a twin the values of its original in place, since the caller may hold references into it.
struct Updater : Visitor {
    template <class T, class Other>
    void number(T& twin, Other& other) {
        twin = other;
    }
    template <class T, class Other>
    void unchanged(T& twin, Other& other) {
        Storer().unchanged(other, twin);
    }
    template <class T, class Other>
    void enter([[maybe_unused]] T& twin, [[maybe_unused]] Other& other) {
        if constexpr (is_vector<T>) twin.resize(other.size());
    }
};

/// The bytes that an argument has.
struct Footprint : Visitor {
    std::vector<std::pair<std::uintptr_t, std::uintptr_t>> runs;

    template <class T>
    void add(const T& part) {
        if (runs.empty() || runs.back().second != address_of(&part)) runs.emplace_back(address_of(&part), 0);
        runs.back().second = address_of(&part + 1);
        if constexpr (is_vector<T> && !std::is_same_v<T, std::vector<bool>>)
            for (const auto& element : part) add(element);
    }
    template <class T, class Other>
    void number(T& twin, Other& /*other*/) {
        add(twin);
    }
    template <class T, class Other>
    void unchanged(T& twin, Other& /*other*/) {
        add(twin);
    }
    /// Even an empty vector has bytes.
    template <class T, class Other>
    void enter([[maybe_unused]] T& twin, Other& /*other*/) {
        if constexpr (is_vector<T>) runs.emplace_back(address_of(&twin), address_of(&twin + 1));
    }

    /// Both must be sorted.
    bool meets(const Footprint& other) const {
        for (auto a = runs.begin(), b = other.runs.begin(); a != runs.end() && b != other.runs.end();
             ++(a->second < b->second ? a : b))
            if (a->first < b->second && b->first < a->second) return true;
        return false;
    }
};

template <class Twin>
constexpr bool is_writable_argument() {
    if constexpr (std::is_reference_v<Twin>)
        return !std::is_const_v<std::remove_reference_t<Twin>>;
    else
        return !std::is_const_v<std::remove_reference_t<decltype(*std::declval<Twin>().first)>>;
}

/// An argument of a kernel. `Original` is the type of the copy that the compiled code gets: for a pointer, a vector.
template <Use use_, class Original_, class Twin>
struct Argument {
    static constexpr Use use = use_;
    static constexpr bool is_stretch = !std::is_reference_v<Twin>;
    /// The first run takes a constant as it is.
    static constexpr bool is_borrowed = use == Use::Constant && !is_stretch;
    static constexpr bool is_written = use != Use::Input && is_writable_argument<Twin>();
    using Original = Original_;
    using Working = std::conditional_t<is_borrowed, int, Original>;
    static constexpr bool is_flat = std::is_same_v<Original, double> || std::is_same_v<Original, std::vector<double>>;

    Twin twin;

    Working copy() const {
        Working original{};
        if constexpr (!is_borrowed) {
            Storer storer;
            walk(twin, original, storer);
        }
        return original;
    }

    Footprint footprint([[maybe_unused]] Working& working) const {
        Footprint bytes;
        if constexpr (is_borrowed)
            bytes.add(twin);
        else
            walk(twin, working, bytes);
        std::sort(bytes.runs.begin(), bytes.runs.end());
        return bytes;
    }

    /// What the second run takes.
    Original keep([[maybe_unused]] const Working& working) const {
        if constexpr (is_borrowed)
            return twin;
        else
            return working;
    }

    /// Gives the twin what the compiled code has left in the copy.
    void update([[maybe_unused]] Working& original) const {
        if constexpr (!is_borrowed && is_written) {
            Updater updater;
            walk(twin, original, updater);
        }
    }

    /// What the compiled code takes.
    static decltype(auto) pass(Original& original) {
        if constexpr (is_stretch)
            return original.data();
        else
            return (original);
    }

    decltype(auto) pass_first([[maybe_unused]] Working& working) const {
        if constexpr (is_borrowed)
            return (twin);
        else
            return pass(working);
    }

    /// The adjoint as the vjp takes it, if there is one.
    template <class Adjoint>
    static auto pass_adjoint([[maybe_unused]] Adjoint& adjoint) {
        if constexpr (use == Use::Constant)
            return std::tuple<>();
        else
            return std::tuple<decltype(pass(adjoint))>(pass(adjoint));
    }

    /// Calls `visit` for each number of an original.
    template <class Visit>
    static void for_each_value(Original& original, const Visit& visit) {
        if constexpr (is_stretch) {
            for (auto& value : original) visit(value);
        } else {
            auto model = Loader().make<std::decay_t<Twin>>(original);
            for_each_number(model, original, [&](auto& /*number*/, auto& value) { visit(value); });
        }
    }
};

template <Use use, class Original, class Twin>
Argument<use, Original, Twin&> argument(Twin& twin) {
    return {twin};
}

template <Use use, class Element, class P, class Count>
Argument<use, std::vector<Element>, Stretch<P>> argument(P first, Count count) {
    return {{first, first && count > 0 ? static_cast<std::size_t>(count) : 0}};
}

/// It keeps the arguments as they were, and its vjp runs the function again from them. The result counts as one more
/// output, which the vjp takes by value.
template <class Vjp, class Result, class... Arguments>
class KernelEntry : public active::Entry<double> {
public:
    using Copies = std::tuple<typename Arguments::Original...>;
    static constexpr bool has_seed = !std::is_void_v<Result>;
    using Seed = typename std::conditional_t<has_seed, Result, Argument<Use::Constant, int, int&>>::Original;

    Copies before;
    /// The outputs and the result as the function left them, for their shapes.
    std::tuple<typename Arguments::Working...> after;
    Seed result{};
    std::size_t numbers = 0;

    KernelEntry(Vjp vjp, Copies copies) : before(std::move(copies)), vjp_(vjp) {}

    void forward() override { cannot_follow("a replay of a compiled function"); }
    void reverse(const Values& d_y, Values& d_x) override {
        reverse(d_y, d_x, std::index_sequence_for<Arguments...>());
    }
    std::size_t own_bytes() const override { return numbers * sizeof(double); }

private:
    template <std::size_t... at>
    void reverse(const Values& d_y, Values& d_x, std::index_sequence<at...> /*positions*/) {
        Copies copies = before;
        auto weight = d_y.begin();
        std::tuple adjoints{adjoint_for<Arguments>(std::get<at>(before), std::get<at>(after), weight)...};
        const auto call = [&](auto&&... seed) {
            std::apply(vjp_, std::tuple_cat(std::forward_as_tuple(Arguments::pass(std::get<at>(copies))...),
                                            Arguments::pass_adjoint(std::get<at>(adjoints))...,
                                            std::forward_as_tuple(seed...)));
        };
        if constexpr (has_seed) {
            Seed seed = result;
            Result::for_each_value(seed, [&](double& value) { value = *weight++; });
            call(seed);
        } else {
            call();
        }
        auto target = d_x.begin();
        (collect<Arguments>(std::get<at>(before), std::get<at>(adjoints), target), ...);
    }

    template <class Each, class Original>
    static auto adjoint_for([[maybe_unused]] const Original& first, [[maybe_unused]] const typename Each::Working& last,
                            [[maybe_unused]] Values::const_iterator& weight) {
        if constexpr (Each::use == Use::Constant) {
            return 0;
        } else {
            Original adjoint = Each::use == Use::Output ? last : first;
            Each::for_each_value(adjoint, [&](double& value) { value = Each::use == Use::Output ? *weight++ : 0; });
            if constexpr (is_vector<Original>) adjoint.resize(std::max(adjoint.size(), first.size()));
            return adjoint;
        }
    }

    template <class Each, class Original, class Adjoint>
    static void collect([[maybe_unused]] const Original& first, [[maybe_unused]] Adjoint& adjoint,
                        [[maybe_unused]] Values::iterator& target) {
        if constexpr (Each::use != Use::Constant) {
            if constexpr (is_vector<Original>) adjoint.resize(first.size());
            Each::for_each_value(adjoint, [&](double value) { *target++ += value; });
        }
    }

    Vjp vjp_;
};

template <class... Arguments>
class Kernel {
    using Copies = std::tuple<typename Arguments::Working...>;
    static constexpr bool has_outputs = ((Arguments::use == Use::Output) || ...);

public:
    explicit Kernel(const Arguments&... arguments) : arguments_(arguments...), copies_(arguments.copy()...) {}

    /// Whether an argument that can be written has memory in common with another. Their copies would not.
    bool overlaps() const {
        // A number that is passed by value looks as if it could be written, so this spares most calls the search.
        if (((!Arguments::is_written ||
              (Arguments::is_borrowed && std::is_arithmetic_v<typename Arguments::Original>)) &&
             ...) &&
            ((Arguments::is_borrowed || (Arguments::use == Use::Input && Arguments::is_flat)) && ...))
            return false;
        std::vector<std::pair<Footprint, bool>> all;
        zip_tuples(arguments_, copies_,
                   [&](const auto& each, auto& copy) { all.emplace_back(each.footprint(copy), each.is_written); });
        for (std::size_t i = 0; i < all.size(); ++i)
            for (std::size_t j = 0; j < i; ++j)
                if ((all[i].second || all[j].second) && all[i].first.meets(all[j].first)) return true;
        return false;
    }

    /// `Twin` is the type of the result on the tape.
    template <class Variable, class Twin, class Function, class Vjp>
    Twin run(const Function& function, const Vjp& vjp) const {
        if constexpr (!has_outputs && std::is_same_v<Twin, Variable>)
            return differentiate_now<Variable>(vjp, std::index_sequence_for<Arguments...>());
        else
            return run<Variable, Twin>(function, vjp, std::index_sequence_for<Arguments...>());
    }

private:
    template <class Visit>
    void for_each_variable(const Visit& visit) const {
        zip_tuples(arguments_, copies_, [&](const auto& each, auto& copy) {
            constexpr Use use = std::decay_t<decltype(each)>::use;
            if constexpr (use != Use::Constant)
                for_each_number(each.twin, copy, [&](auto& number, auto& /*value*/) { visit(use, number); });
        });
    }

    /// With one result, the gradient takes no more room than the arguments, and the function need not run twice.
    template <class Variable, class Vjp, std::size_t... at>
    Variable differentiate_now(const Vjp& vjp, std::index_sequence<at...> /*positions*/) const {
        Copies adjoints = copies_;
        const auto for_each_adjoint = [&](const auto& visit) {
            zip_tuples(arguments_, adjoints, [&](const auto& each, auto& adjoint) {
                if constexpr (std::decay_t<decltype(each)>::use != Use::Constant)
                    for_each_number(each.twin, adjoint, visit);
            });
        };
        for_each_adjoint([](const Variable& /*number*/, double& adjoint) { adjoint = 0; });
        Variable result = std::apply(
            vjp, std::tuple_cat(std::forward_as_tuple(std::get<at>(arguments_).pass_first(std::get<at>(copies_))...),
                                Arguments::pass_adjoint(std::get<at>(adjoints))..., std::tuple(1.0)));
        active::Arguments<double> partials;
        for_each_adjoint([&](const Variable& number, double adjoint) {
            if (adjoint != 0 && number.is_active()) partials.emplace_back(number.id(), adjoint);
        });
        zip_tuples(arguments_, copies_, [](const auto& each, auto& copy) { each.update(copy); });
        Variable::tape().record(result, partials);
        return result;
    }

    template <class Variable, class Twin, class Function, class Vjp, std::size_t... at>
    Twin run(const Function& function, const Vjp& vjp, std::index_sequence<at...> /*positions*/) const {
        const auto call = [&] { return function(std::get<at>(arguments_).pass_first(std::get<at>(copies_))...); };
        using Plain = decltype(call());
        using Result = std::conditional_t<is_unchanged<Twin, Plain>, void,
                                          Argument<Use::Output, Plain, std::add_lvalue_reference_t<Twin>>>;
        auto entry = std::make_unique<KernelEntry<Vjp, Result, Arguments...>>(
            vjp, std::tuple<typename Arguments::Original...>(std::get<at>(arguments_).keep(std::get<at>(copies_))...));
        for_each_variable([&](Use /*use*/, const Variable& number) { entry->inputs.push_back(recorded_id(number)); });
        if constexpr (std::is_void_v<Twin>) {
            call();
            record<Variable>(std::move(entry), {});
        } else {
            Plain value = call();
            Twin result = Loader().make<Twin>(value);
            std::vector<Variable*> numbers;
            for_each_number(result, value, [&](auto& number, auto& /*value*/) { numbers.push_back(&number); });
            if constexpr (!std::is_void_v<Result>) entry->result = std::move(value);
            record<Variable>(std::move(entry), numbers);
            return result;
        }
    }

    template <class Variable, class Entry>
    void record(std::unique_ptr<Entry> entry, const std::vector<Variable*>& results) const {
        zip_tuples(arguments_, copies_, [](const auto& each, auto& copy) { each.update(copy); });
        std::vector<Variable*> targets;
        for_each_variable([&](Use use, Variable& number) {
            if (use == Use::Output) targets.push_back(&number);
        });
        targets.insert(targets.end(), results.begin(), results.end());
        if (std::all_of(entry->inputs.begin(), entry->inputs.end(), [](active::Id id) { return id == 0; })) return;
        keep_outputs(entry->after, std::index_sequence_for<Arguments...>());
        entry->numbers = entry->inputs.size() + targets.size();
        std::vector<Variable> outputs;
        for (const Variable* target : targets) outputs.push_back(*target);
        Variable::tape().record(std::move(entry), outputs.data(), outputs.size());
        for (std::size_t i = 0; i < targets.size(); ++i) *targets[i] = outputs[i];
    }

    template <std::size_t... at>
    void keep_outputs(Copies& after, std::index_sequence<at...> /*positions*/) const {
        ((Arguments::use == Use::Output ? void(std::get<at>(after) = std::move(std::get<at>(copies_))) : void()), ...);
    }

    std::tuple<Arguments...> arguments_;
    mutable Copies copies_;
};

template <class... Arguments>
Kernel<Arguments...> kernel(const Arguments&... arguments) {
    return Kernel<Arguments...>(arguments...);
}

}  // namespace adjoin::retyped
