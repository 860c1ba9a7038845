// Puts a function of plain numbers on the tape, with a derivative that its author gives.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "entry.hpp"

namespace adjoin::active {

/// Gives an entry its inputs, and runs it.
template <class Variable, class Value>
void run_entry(Entry<Value>& entry, const std::vector<Variable>& inputs) {
    for (const Variable& input : inputs) {
        entry.inputs.push_back(input.id());
        entry.x.push_back(input.value());
    }
    entry.forward();
}

/// Returns the outputs of an entry that has run. It goes on the tape only if an input is active.
template <class Variable, class Value>
std::vector<Variable> record_entry(std::unique_ptr<Entry<Value>> entry) {
    std::vector<Variable> outputs(entry->y.begin(), entry->y.end());
    bool is_active = false;
    for (const Id id : entry->inputs) is_active = is_active || id != 0;
    if (is_active) Variable::tape().record(std::move(entry), outputs.data(), outputs.size());
    return outputs;
}

/// `forward(x)` returns y. `reverse(x, y, d_y, d_x)` adds to `d_x`. All are vectors of the tape's values.
template <class Variable, class Forward, class Reverse>
std::vector<Variable> external(const std::vector<Variable>& inputs, Forward forward, Reverse reverse) {
    using Value = typename Variable::Tape::Value;
    using Values = std::vector<Value>;
    struct Given : Entry<Value> {
        Forward function;
        Reverse derivative;

        Given(Forward first, Reverse second) : function(std::move(first)), derivative(std::move(second)) {}
        void forward() override { this->y = function(std::as_const(this->x)); }
        void reverse(const Values& d_y, Values& d_x) override {
            derivative(std::as_const(this->x), std::as_const(this->y), d_y, d_x);
        }
    };
    std::unique_ptr<Entry<Value>> entry = std::make_unique<Given>(std::move(forward), std::move(reverse));
    run_entry(*entry, inputs);
    return record_entry<Variable>(std::move(entry));
}

}  // namespace adjoin::active
