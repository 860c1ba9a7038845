// Replaces a stretch of tape by its Jacobian.
#pragma once

#include <cstddef>
#include <unordered_map>
#include <utility>
#include <vector>

#include "recorder.hpp"

namespace adjoin::active {

/// Adjoints for the few identifiers of a stretch, in the order in which they are met.
template <class Value>
class LocalAdjoints {
public:
    /// What a sweep indexes.
    struct View {
        LocalAdjoints* all;
        Value& operator[](Id id) const {
            const auto [place, is_new] = all->values_.try_emplace(id);
            if (is_new) all->order_.push_back(id);
            return place->second;
        }
    };

    /// Those that are not zero, which it clears.
    Arguments<Value> take() {
        Arguments<Value> arguments;
        for (const Id id : order_)
            if (Value& value = values_[id]; !vanishes(value)) arguments.emplace_back(id, std::exchange(value, Value()));
        return arguments;
    }

private:
    std::unordered_map<Id, Value> values_;
    std::vector<Id> order_;
};

/// Makes each output one statement of the values from before `start`. No other variable that was assigned since may be
/// used again, and there must be no input since. A tape of primal values stays as it is, so that it can be replayed.
template <class Variable>
void preaccumulate([[maybe_unused]] const Position& start, [[maybe_unused]] const std::vector<Variable*>& outputs) {
    using Tape = typename Variable::Tape;
    using Value = typename Tape::Value;
    if constexpr (!Tape::replays) {
        Tape& tape = Variable::tape();
        if (tape.is_paused()) return;
        if (tape.has_input_after(start))
            detail::fail<std::logic_error>("adjoin: a stretch with an input cannot be preaccumulated");
        LocalAdjoints<Value> adjoints;
        const typename LocalAdjoints<Value>::View view = {&adjoints};
        std::vector<Arguments<Value>> rows;
        for (const Variable* output : outputs) {
            if (output->is_active()) {
                view[output->id()] = Value(1);
                tape.sweep(view, tape.position(), start);
            }
            rows.push_back(adjoints.take());
        }
        tape.cut(start);
        for (std::size_t i = 0; i < outputs.size(); ++i) tape.record(*outputs[i], rows[i]);
    }
}

template <class Variable, class... More, IfActive<Variable> = 0>
void preaccumulate(const Position& start, Variable& output, More&... more) {
    preaccumulate(start, std::vector<Variable*>{&output, &more...});
}

}  // namespace adjoin::active
