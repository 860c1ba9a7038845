// The inputs of one recording, and where their adjoints go.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "../runtime.hpp"
#include "shapes.hpp"

namespace adjoin::retyped {

/// What an added parameter is to its original. An hvp has a `Direction` and a `Product` beside each `Input`.
enum class Role : std::uint8_t { Input, Output, Direction, Product };

/// A number has at most one added parameter in each channel.
constexpr std::size_t channel_of(Role role) { return role == Role::Direction ? 1 : role == Role::Product ? 2 : 0; }
inline constexpr std::size_t most_channels = 3;

/// The recording of a grad or a vjp. See Note [Recordings].
class Inputs {
public:
    using Tape = retyped::Tape;
    static constexpr std::size_t channels = 1;

    Inputs() { ++depth_; }
    Inputs(const Inputs&) = delete;
    Inputs& operator=(const Inputs&) = delete;
    // NOLINTNEXTLINE(bugprone-exception-escape): the position is the tape's own.
    ~Inputs() {
        Tape::current().reset(start_);
        release_retyped_tape = [] {
            if (depth_ == 0) Tape::current().release();
        };
        --depth_;
    }

    /// Makes a number an input. Its adjoint may be null until `attach`.
    template <class T>
    void add(Number<T>& number, const T* original, T* adjoint, Role role) {
        Tape::current().input(number);
        const Run run = {number.id(), 1, address_of(original), adjoint, role == Role::Output, add_all<T>};
        if (runs_.empty() || !runs_.back().continues_with(run, sizeof(T))) return runs_.push_back(run);
        ++runs_.back().count;
    }

    /// Gives an adjoint to a number that is still the input from `original`, if that has none. A null `original` is
    /// any.
    template <class T>
    void attach(const Number<T>& number, const T* original, T* adjoint, Role role) {
        const active::Id id = number.id();
        auto run = std::upper_bound(runs_.begin(), runs_.end(), id,
                                    [](active::Id wanted, const Run& each) { return wanted < each.first; });
        if (run == runs_.begin()) return;
        --run;
        if (id - run->first >= run->count || run->adjoint) return;
        if (!original || address_of(original) == run->original + (id - run->first) * sizeof(T))
            attached_.try_emplace(id, Run{id, 1, 0, adjoint, role == Role::Output, add_all<T>});
    }

    template <class T>
    static void seed(const Number<T>& number, double weight) {
        if (recorded_id(number) != 0) Tape::current().seed(number, weight);
    }
    template <class T>
    static void add_output(const Number<T>& number, T& weight) {
        seed(number, static_cast<double>(std::exchange(weight, 0)));
    }

    /// The adjoint of an output is replaced, and any other is added to.
    void finish() const {
        Tape& tape = Tape::current();
        tape.reverse(tape.position(), start_);
        for (const bool clears : {true, false}) {
            for (const Run& run : runs_) run.deliver(run, clears);
            for (const auto& entry : attached_) entry.second.deliver(entry.second, clears);
        }
    }

private:
    /// Neighbouring numbers with neighbouring identifiers.
    struct Run {
        active::Id first, count;
        std::uintptr_t original;
        void* adjoint;
        bool is_output;
        void (*deliver)(const Run&, bool clears);

        bool continues_with(const Run& next, std::size_t size) const {
            const auto follows = [&](std::uintptr_t start, std::uintptr_t end) {
                return end == (start == 0 ? 0 : start + count * size);
            };
            return next.first == first + count && next.deliver == deliver && next.is_output == is_output &&
                   follows(original, next.original) && follows(address_of(adjoint), address_of(next.adjoint));
        }
    };

    template <class T>
    static void add_all(const Run& run, bool clears) {
        T* adjoints = static_cast<T*>(run.adjoint);
        if (!adjoints || (clears && !run.is_output)) return;
        const Tape& tape = Tape::current();
        for (active::Id i = 0; i < run.count; ++i)
            adjoints[i] = clears ? T(0) : static_cast<T>(adjoints[i] + tape.adjoint(run.first + i));
    }

    static inline thread_local int depth_ = 0;

    Position start_ = Tape::current().position();
    std::vector<Run> runs_;
    std::map<active::Id, Run> attached_;
};

}  // namespace adjoin::retyped
