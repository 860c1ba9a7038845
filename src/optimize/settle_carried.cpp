// Finds what a loop carries but never changes, where that shows only once it is assumed: after `a = b` for vectors of
// one size, a's size and buffer are what they were.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "ir/builder.h"
#include "optimize/passes.h"

namespace adjoin::optimize {
namespace {

using namespace ir;

/// What values come to, if some that the loop carries keep their first value.
class Guess {
public:
    Guess(Module& module, Op* loop, const std::vector<std::size_t>& steady) : module_(module), loop_(loop) {
        for (const std::size_t i : steady) known_[loop->carried()[i]] = loop->inits()[i];
    }

    Value* of(Value* value) {
        if (const auto found = known_.find(value); found != known_.end()) return found->second;
        if (!value->op || !is_defined_in(value, loop_) || --budget_ < 0) return value;
        Value* result = evaluate(value, value->op);
        return known_[value] = result;
    }

private:
    Value* evaluate(Value* value, const Op* op) {
        if (op->is(Opcode::Select) || op->is(Opcode::If)) {
            const auto number = static_cast<std::size_t>(std::ranges::find(op->results, value) - op->results.begin());
            const auto arm = [&](std::size_t i) {
                return of(op->is(Opcode::If) ? op->regions[i]->yields[number] : op->operands[1 + i]);
            };
            if (const Value* condition = of(op->operands[0]); condition->is_constant())
                return arm(condition->equals(0) ? 1 : 0);
            return arm(0) == arm(1) ? arm(0) : value;
        }
        const bool is_test = is_comparison(op->code) || op->is(Opcode::And) || op->is(Opcode::Or);
        if (!is_test || op->operands[0]->type->is_float() || !value->type->is(TypeKind::Bool)) return value;
        Value* left = of(op->operands[0]);
        Value* truth = Builder(module_, module_.new_block()).binary(op->code, left, of(op->operands[1]));
        return truth->is_constant() ? truth : value;
    }

    Module& module_;
    const Op* loop_;
    std::unordered_map<const Value*, Value*> known_;
    int budget_ = 200;
};

bool settle(Module& module, Op* loop) {
    std::vector<std::size_t> steady;
    for (std::size_t i = 0; i < loop->results.size(); ++i)
        if (loop->results[i]->type->is_int() || loop->results[i]->type->is_pointer()) steady.push_back(i);
    for (bool is_refuted = !steady.empty(); is_refuted;) {
        Guess guess(module, loop, steady);
        is_refuted =
            std::erase_if(steady, [&](std::size_t i) { return guess.of(loop->next()[i]) != loop->inits()[i]; }) > 0;
    }
    // `simplify` then removes them.
    return std::ranges::count_if(steady, [&](std::size_t i) {
               return std::exchange(loop->next()[i], loop->carried()[i]) != loop->carried()[i];
           }) > 0;
}

}  // namespace

bool settle_carried(Module& module, Function& function) {
    bool changed = false;
    walk(function.body, [&](Op* op) { changed = (op->is_loop() && settle(module, op)) || changed; });
    return changed;
}

}  // namespace adjoin::optimize
