// Note [Partials or operands]
// The reverse of a formula needs its operands. If those are more than its active inputs, the forward sweep computes the
// partials by the inputs instead, and only they are stored: one value for `1 / (1 + exp(-z))`, and not two.
#include <algorithm>
#include <ranges>

#include "analysis/effects.h"
#include "analysis/uses.h"
#include "autodiff/partials.h"
#include "autodiff/passes.h"
#include "ir/names.h"

namespace adjoin::autodiff {
namespace {

using namespace ir;
using ValueSet = std::set<Value*, ById>;

class Linearizer {
public:
    Linearizer(Module& module, const Function& function, const analysis::Activity& activity, analysis::Effects& effects)
        : module_(module), activity_(activity), effects_(effects), uses_(function.body) {}

    void choose(const Block* block, bool stores) {
        for (const Op* op : block->ops)
            for (const Block* region : op->regions)
                if (op->plan == LoopPlan::Store) choose(region, stores || op->is_loop());
        if (!stores) return;
        std::map<const Value*, int> demand;
        for (const Op* op : block->ops)
            for (const Value* value : needs_of(op)) ++demand[value];
        std::set<const Op*> taken;
        for (Op* op : std::views::reverse(block->ops)) {
            if (!is_smooth(op) || taken.contains(op)) continue;
            const std::vector<Op*> formula = best_formula(op, demand);
            taken.insert(formula.begin(), formula.end());
            if (!formula.empty()) formulas_.push_back(formula);
        }
    }

    void apply() {
        for (const std::vector<Op*>& formula : formulas_) linearize(formula);
    }

private:
    bool is_active(const Value* value) const { return activity_.is_active(value); }

    bool is_smooth(const Op* op) const {
        return analysis::is_differentiable(op) && is_active(op->result()) && !op->is(Opcode::Select) &&
               !op->is(Opcode::Cast) && !op->is(Opcode::Graft);
    }

    /// What has to be stored for a value to be had in the reverse sweep; null if nothing.
    Value* stored_for(Value* value, const Op* user) {
        const auto varies = [&](const Value* each) {
            return !each->is_constant() && each->op && enclosing_loop(each->block()) == enclosing_loop(user->parent);
        };
        if (value->argument_of) return value->argument_of == user->parent && user->parent->owner ? value : nullptr;
        if (!varies(value)) return nullptr;
        const Op* op = value->op;
        if (op->is(Opcode::Load))
            return effects_.of(op).reads.overlaps(effects_.of(module_.entry.function).writes) ? value : nullptr;
        if (!is_pure(op) || op->is(Opcode::Math) || op->is(Opcode::Div) || --budget_ < 0) return value;
        ValueSet leaves;
        for (Value* operand : op->operands)
            if (Value* leaf = operand->type->is_float() ? stored_for(operand, user) : nullptr) leaves.insert(leaf);
        return leaves.size() > 1 ? value : leaves.empty() ? nullptr : *leaves.begin();
    }

    const ValueSet& needs_of(const Op* op) {
        const auto [entry, is_new] = needs_.try_emplace(op);
        if (!is_new || !is_smooth(op)) return entry->second;
        const Builder scratch(module_, module_.new_block());
        for (std::size_t i = 0; i < op->operands.size(); ++i)
            if (is_active(op->operands[i]))
                partial(scratch, op, i, [&, &needs = entry->second](Value* value) {
                    budget_ = 16;
                    if (Value* stored = stored_for(value, op)) needs.insert(stored);
                    return value;
                });
        return entry->second;
    }

    /// The operations that lead only to `last`, latest first, as far back as saves the most. Empty if nothing is saved.
    std::vector<Op*> best_formula(Op* last, const std::map<const Value*, int>& demand) {
        constexpr std::size_t longest = 32;
        std::vector<Op*> formula;
        std::size_t best_length = 0;
        std::ptrdiff_t best_saving = 0;
        ValueSet inputs;
        std::map<const Value*, int> met;
        const auto is_inner = [&](const Value* value) {
            return value->op && value->op->parent == last->parent && is_smooth(value->op) &&
                   std::ranges::all_of(uses_.of(value), [&](const analysis::Use& use) {
                       return use.op && (is_comparison(use.op->code) || std::ranges::count(formula, use.op) > 0);
                   });
        };
        for (Op* op = last; op && formula.size() < longest;) {
            formula.push_back(op);
            inputs.erase(op->result());
            std::ranges::copy_if(op->operands, std::inserter(inputs, inputs.end()),
                                 [&](const Value* operand) { return is_active(operand); });
            for (const Value* value : needs_of(op)) ++met[value];
            const auto saving =
                std::ranges::count_if(met, [&](const auto& entry) { return demand.at(entry.first) == entry.second; }) -
                std::ssize(inputs);
            if (saving > best_saving) {
                best_saving = saving;
                best_length = formula.size();
            }
            const auto next = std::ranges::find_if(std::views::reverse(inputs), is_inner);
            op = next == inputs.rend() ? nullptr : (*next)->op;
        }
        formula.resize(best_length);
        return formula;
    }

    void linearize(const std::vector<Op*>& formula) {
        Op* last = formula.front();
        const Builder builder(module_, module_.new_block(), last->origin);
        Value* result = last->result();
        last->results.clear();
        Value* own = module_.add_result(last, result->type);
        std::map<Value*, Value*, ById> slopes = {{own, module_.number(own->type, 1)}};
        for (const Op* op : formula) {
            Value* seed = slopes.extract(op->result()).mapped();
            for (std::size_t i = 0; i < op->operands.size(); ++i) {
                if (!is_active(op->operands[i])) continue;
                Value* amount =
                    builder.binary(Opcode::Scale, seed, partial(builder, op, i, [](Value* value) { return value; }));
                Value*& slope = slopes[op->operands[i]];
                slope = slope ? builder.binary(Opcode::Sum, slope, amount) : amount;
            }
        }
        Value* linear = module_.zero(own->type);
        for (const auto& [input, slope] : slopes) {
            Value* kept = builder.compute(Opcode::Detach, {slope}, slope->type);
            if (kept->op) {
                kept->hint = suggest_name(result).empty() ? "partial" : prefixed_name("partial_", result);
                kept->op->note = "it takes less room than the operands that it is made from";
            }
            linear = builder.binary(Opcode::Sum, linear, builder.binary(Opcode::Scale, kept, input));
        }
        Op* graft = builder.emit(Opcode::Graft, {builder.compute(Opcode::Detach, {own}, own->type), linear});
        graft->results = {result};
        result->op = graft;
        own->name = result->name;
        insert_after(last, builder.block);
    }

    Module& module_;
    const analysis::Activity& activity_;
    analysis::Effects& effects_;
    analysis::Uses uses_;
    std::map<const Op*, ValueSet> needs_;
    std::vector<std::vector<Op*>> formulas_;
    int budget_ = 0;
};

}  // namespace

void store_partials(Module& module, Derivative kind) {
    const analysis::PointsTo points_to(module);
    const analysis::Activity activity(module, points_to, kind);
    analysis::Effects effects(module, points_to);
    for (const Function* function : module.functions) {
        Linearizer linearizer(module, *function, activity, effects);
        linearizer.choose(function->body, function != module.entry.function);
        linearizer.apply();
    }
}

}  // namespace adjoin::autodiff
