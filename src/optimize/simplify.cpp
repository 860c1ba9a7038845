#include <algorithm>
#include <array>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "ir/builder.h"
#include "ir/matrix_rules.h"
#include "optimize/passes.h"

namespace adjoin::optimize {
namespace {

using namespace ir;

/// Whether a branch does so little that computing it regardless reads better.
bool is_trivial(const Block* block) {
    constexpr std::size_t most = 4;
    return block->ops.size() <= most && std::ranges::all_of(block->ops, [](const Op* op) {
               return is_comparison(op->code) || is_address_step(op) || op->is(Opcode::And) || op->is(Opcode::Or) ||
                      op->is(Opcode::Not);
           });
}

bool may_select_a_slot(Value* address) {
    const Op* select = address->defined_by(Opcode::Select);
    return select ? may_select_a_slot(select->operands[1]) || may_select_a_slot(select->operands[2])
                  : base_of(address)->defined_by(Opcode::Slot) != nullptr;
}

/// A single column takes no step to the next, nor a single row. Generated code does not name it, so it must not be
/// used.
void drop_idle_steps(Module& module, Op* op) {
    for (const MatrixArgument& view : matrix_arguments(op)) {
        if (!view.is_view() || !(view.columns()->equals(1) || view.rows()->equals(1))) continue;
        Value*& step = op->operands[view.position + view_operands - (view.columns()->equals(1) ? 1 : 2)];
        if (!step->is_constant()) step = module.zero(step->type);
    }
}

class Simplifier {
public:
    explicit Simplifier(Module& module) : module_(module) {}

    bool rewrite(Block* block) {
        const std::size_t outer = scope_.size();
        Builder builder(module_, block);
        for (Op* op : std::exchange(block->ops, {})) visit(builder, op);
        for (Value*& value : block->yields) value = refine(value);
        for (; scope_.size() > outer; scope_.pop_back()) available_.erase(scope_.back());
        return changed_;
    }

private:
    using Key = std::tuple<Opcode, Values, const Type*, std::size_t, MathFunction, std::string>;

    /// What a value is, given the branches that lead here.
    Value* refine(Value* value) {
        value = resolve(value);
        Value* better = value;
        if (const auto truth = known_.find(value); truth != known_.end())
            better = module_.boolean(truth->second);
        else if (const Op* op = value->op;
                 op && (op->is(Opcode::Select) || op->is(Opcode::If)) && known_.contains(op->operands[0])) {
            const std::size_t arm = known_[op->operands[0]] ? 0 : 1;
            const auto number = static_cast<std::size_t>(std::ranges::find(op->results, value) - op->results.begin());
            Value* chosen = resolve(op->is(Opcode::If) ? op->regions[arm]->yields[number] : op->operands[1 + arm]);
            if (!is_defined_in(chosen, op)) better = refine(chosen);
        }
        changed_ = changed_ || better != value;
        return better;
    }

    void assume(Value* condition, bool truth, Values& assumed) {
        if (condition->is_constant() || !known_.emplace(condition, truth).second) return;
        assumed.push_back(condition);
        if (const Op* inverse = condition->defined_by(Opcode::Not)) assume(inverse->operands[0], !truth, assumed);
        if (const Op* both = condition->defined_by(truth ? Opcode::And : Opcode::Or))
            for (Value* part : both->operands) assume(part, truth, assumed);
    }

    void supersede(const Values& results, std::span<Value* const> values) {
        for (std::size_t i = 0; i < results.size(); ++i) replace(results[i], values[i]);
        changed_ = true;
    }

    void splice(Builder& builder, Block* block) {
        for (Op* op : std::exchange(block->ops, {})) visit(builder, op);
    }

    void visit(Builder& builder, Op* op) {
        for (Value*& operand : op->operands) operand = refine(operand);
        builder.origin = op->origin;
        builder.reverses = op->reverses;
        if (is_pure(op)) return visit_pure(builder, op);
        if (op->is(Opcode::If)) return visit_if(builder, op);
        if (op->is_loop()) return visit_loop(builder, op);
        if ((op->is(Opcode::Free) && op->operands[0]->is_constant()) ||
            (op->is(Opcode::AddTo) && op->operands[1]->equals(0)))
            return supersede({}, {});
        drop_idle_steps(module_, op);
        if (op->is(Opcode::Assert) && op->operands[0]->equals(1)) return supersede({}, {});
        if (op->is(Opcode::Load) && op->operands[0]->defined_by(Opcode::Select) && may_select_a_slot(op->operands[0])) {
            // As after std::max: loading in each arm frees the slots for promotion.
            const Values choice = op->operands[0]->op->operands;
            return supersede(op->results, Values{builder.choose(
                                              choice[0], [&] { return builder.load(choice[1]); },
                                              [&] { return builder.load(choice[2]); })});
        }
        builder.append(op);
    }

    void visit_pure(const Builder& builder, Op* op) {
        if (Value* folded = fold(builder, *op, op->result()->type)) return supersede(op->results, Values{folded});
        Values operands = op->operands;
        // Compilers warn of a comparison of `a * b` with `b * a`.
        if (op->is(Opcode::Mul) && op->result()->type->is_int()) std::ranges::sort(operands, ById());
        const auto [entry, is_new] = available_.emplace(
            Key{op->code, operands, op->result()->type, op->field, op->math, op->text}, op->result());
        if (!is_new) return supersede(op->results, Values{entry->second});
        scope_.push_back(entry);
        builder.append(op);
    }

    /// Takes over the branches of an earlier `if` on the same condition, if nothing in between depends on it.
    void absorb_earlier_if(Block* block, Op* op) {
        constexpr std::ptrdiff_t farthest = 16;
        auto at = block->ops.rbegin();
        while (at != block->ops.rend() && at - block->ops.rbegin() < farthest && is_speculatable(*at)) ++at;
        if (at == block->ops.rend() || !(*at)->is(Opcode::If) || (*at)->operands[0] != op->operands[0] ||
            (*at)->reverses != op->reverses)
            return;
        Op* earlier = *at;
        const auto depends = [&](const Op* between) {
            return std::ranges::any_of(between->operands, [&](const Value* value) { return value->op == earlier; });
        };
        if (std::any_of(block->ops.rbegin(), at, depends)) return;
        block->ops.erase(std::next(at).base());
        for (std::size_t arm = 0; arm < 2; ++arm) {
            const Block* first = earlier->regions[arm];
            Block* second = op->regions[arm];
            for (std::size_t i = 0; i < earlier->results.size(); ++i)
                earlier->results[i]->replacement = first->yields[i];
            resolve_all(second);
            for (Value* result : earlier->results) result->replacement = nullptr;
            for (Op* moved : first->ops) moved->parent = second;
            second->ops.insert(second->ops.begin(), first->ops.begin(), first->ops.end());
            second->yields.insert(second->yields.end(), first->yields.begin(), first->yields.end());
        }
        for (Value* result : earlier->results) result->op = op;
        op->results.insert(op->results.end(), earlier->results.begin(), earlier->results.end());
        op->origin = earlier->origin;
        changed_ = true;
    }

    void visit_if(Builder& builder, Op* op) {
        if (const Op* inverse = op->operands[0]->defined_by(Opcode::Not)) {
            op->operands[0] = refine(inverse->operands[0]);
            std::swap(op->regions[0], op->regions[1]);
            changed_ = true;
        }
        Value* condition = op->operands[0];
        if (condition->is_constant()) {
            Block* taken = op->regions[condition->integer != 0 ? 0 : 1];
            splice(builder, taken);
            return supersede(op->results, taken->yields);
        }
        absorb_earlier_if(builder.block, op);
        op->parent = builder.block;
        for (Block* region : op->regions) {
            Values assumed;
            assume(condition, region == op->body(), assumed);
            rewrite(region);
            for (const Value* value : assumed) known_.erase(value);
        }
        const bool dissolves = std::ranges::all_of(op->regions, is_trivial);
        if (dissolves) {
            for (Block* region : op->regions) splice(builder, region);
            changed_ = true;
        }
        select_outer_results(builder, op);
        if (!dissolves) builder.append(op);
    }

    /// A result that both branches take from outside is a `select`.
    void select_outer_results(const Builder& builder, Op* op) {
        Values results;
        std::array<Values, 2> yields;
        for (std::size_t i = 0; i < op->results.size(); ++i) {
            Value* then = resolve(op->regions[0]->yields[i]);
            Value* otherwise = resolve(op->regions[1]->yields[i]);
            if (!is_defined_in(then, op) && !is_defined_in(otherwise, op)) {
                supersede({op->results[i]}, Values{builder.select(op->operands[0], then, otherwise)});
                continue;
            }
            results.push_back(op->results[i]);
            yields[0].push_back(then);
            yields[1].push_back(otherwise);
        }
        op->results = results;
        for (std::size_t arm = 0; arm < 2; ++arm) op->regions[arm]->yields = yields.at(arm);
    }

    /// 0 or 1 if the loop surely runs that often, else -1.
    int trivial_trips(const Op* op) {
        if (op->is(Opcode::While)) {
            if (op->operands[0]->equals(0)) return 0;
            return op->operands[0]->equals(1) && resolve(op->body()->yields[0])->equals(0) ? 1 : -1;
        }
        const Builder scratch(module_, module_.new_block());
        if (scratch.binary(Opcode::Ge, op->operands[0], op->operands[1])->equals(1)) return 0;
        return !op->in_lanes && scratch.sub(op->operands[1], op->operands[0])->equals(1) ? 1 : -1;
    }

    void visit_loop(Builder& builder, Op* op) {
        const int trips = trivial_trips(op);
        if (trips == 0) return supersede(op->results, op->inits());
        if (trips == 1 && op->plan == LoopPlan::Store) {
            if (op->is(Opcode::For)) op->index()->replacement = op->operands[0];
            supersede({op->carried().begin(), op->carried().end()}, op->inits());
            splice(builder, op->body());
            return supersede(op->results, op->next());
        }
        rewrite(op->body());
        builder.append(op);
        for (std::size_t i = op->results.size(); i-- > 0;) {
            Value* init = op->inits()[i];
            if (op->next()[i] != op->carried()[i] && op->next()[i] != init) continue;
            supersede({op->carried()[i], op->results[i]}, Values{init, init});
            remove_carried(op, i);
        }
    }

    Module& module_;
    std::map<Key, Value*> available_;
    std::vector<std::map<Key, Value*>::iterator> scope_;
    std::unordered_map<const Value*, bool> known_;
    bool changed_ = false;
};

}  // namespace

bool simplify(Module& module, Function& function) {
    const bool changed = Simplifier(module).rewrite(function.body);
    resolve_all(function.body);
    return changed;
}

}  // namespace adjoin::optimize
