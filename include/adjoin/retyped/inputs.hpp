// The inputs of one recording, and where their adjoints go.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <vector>

#include "region.hpp"

namespace adjoin::retyped {

class Inputs {
public:
    /// Makes a number an input. Its adjoint may be null until `attach`.
    template <class T>
    void add(Number<T>& number, const T* original, T* adjoint, bool is_output) {
        Tape::current().input(number);
        const Run run = {number.id(), 1, address_of(original), adjoint, is_output, add_all<T>};
        if (runs_.empty() || !runs_.back().continues_with(run, sizeof(T))) return runs_.push_back(run);
        ++runs_.back().count;
    }

    /// Gives an adjoint to a number that is still the input from `original`, if that has none. A null `original` is
    /// any.
    template <class T>
    void attach(const Number<T>& number, const T* original, T* adjoint, bool is_output) {
        const active::Id id = number.id();
        auto run = std::upper_bound(runs_.begin(), runs_.end(), id,
                                    [](active::Id wanted, const Run& each) { return wanted < each.first; });
        if (run == runs_.begin()) return;
        --run;
        if (id - run->first >= run->count || run->adjoint) return;
        if (!original || address_of(original) == run->original + (id - run->first) * sizeof(T))
            attached_.try_emplace(id, Run{id, 1, 0, adjoint, is_output, add_all<T>});
    }

    /// After the sweep. The adjoint of an output is replaced, and any other is added to.
    void deliver() const {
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

    std::vector<Run> runs_;
    std::map<active::Id, Run> attached_;
};

}  // namespace adjoin::retyped
