// Note [Winner only]
// What a search keeps comes from one iteration. So the loop only notes which, and that iteration is computed again
// after it. The loop then has no derivative, and the reverse sweep visits the winner alone.
#include <algorithm>
#include <ranges>
#include <utility>

#include "analysis/searches.h"
#include "analysis/sums.h"
#include "ir/builder.h"
#include "ir/clone.h"
#include "optimize/passes.h"

namespace adjoin::optimize {
namespace {

using namespace ir;
using analysis::Replacement;

/// Turns `best = fmax(best, x)` into a select. The first operand wins a tie, and a NaN never wins.
void spell_out_extremes(Module& module, Op* loop) {
    for (std::size_t i = 0; i < loop->results.size(); ++i) {
        Value* best = loop->carried()[i];
        Op* op = analysis::replacement_of(loop, i).candidate->defined_by(Opcode::Math);
        if (!op || (op->math != MathFunction::fmin && op->math != MathFunction::fmax) ||
            std::ranges::count(op->operands, best) != 1)
            continue;
        const bool is_first = op->operands[0] == best;
        Value* candidate = op->operands[is_first ? 1 : 0];
        const Opcode order = op->math == MathFunction::fmin ? (is_first ? Opcode::Lt : Opcode::Le)
                                                            : (is_first ? Opcode::Gt : Opcode::Ge);
        const Builder builder(module, module.new_block(), op->origin);
        Value* is_better = builder.binary(order, candidate, best);
        op->operands = {builder.binary(Opcode::Or, is_better, builder.binary(Opcode::Ne, best, best)), candidate, best};
        op->code = Opcode::Select;
        insert_before(op, builder.block);
    }
}

class Isolator {
public:
    Isolator(Module& module, Op* loop) : module_(module), loop_(loop) {}

    bool run() {
        const analysis::Uses uses(loop_->body());
        for (std::size_t i = 0; i < loop_->results.size(); ++i) {
            if (analysis::is_sum(loop_, i, uses)) continue;
            const Replacement& found = kept_[i] = analysis::replacement_of(loop_, i);
            if (found.forks.empty() || !found.has_same_tests(kept_.begin()->second)) return false;
        }
        if (kept_.empty() || !stands_alone()) return false;
        const Replacement path = kept_.begin()->second;
        Builder after(module_, module_.new_block(), loop_->origin);
        Op* again = Cloner(module_).clone(loop_);
        carry_key(path);
        Value* winner = add_winner(path);
        recompute(after, again, winner);
        insert_after(loop_, after.block);
        return true;
    }

private:
    /// Whether each candidate depends on its own iteration alone, which changes nothing that lasts.
    bool stands_alone() {
        tainted_.insert(loop_->carried().begin(), loop_->carried().end());
        bool holds = true;
        for (std::size_t known = 0; known != tainted_.size();) {
            known = tainted_.size();
            walk(loop_->body(), [&](Op* op) { holds = spread(op) && holds; });
        }
        return holds && std::ranges::none_of(
                            kept_, [&](const auto& entry) { return tainted_.contains(entry.second.candidate); });
    }

    bool spread(Op* op) {
        const auto is_tainted = [&](const Value* value) { return tainted_.contains(value); };
        bool depends = false;
        for_each_use(op, [&](const Value* value) { depends = depends || is_tainted(value); });
        if (op->is(Opcode::If) && !is_tainted(op->operands[0])) {
            for_each_flow(op, [&](const Value* from, const Value* to) {
                if (is_tainted(from)) tainted_.insert(to);
            });
        } else if (depends) {
            tainted_.insert(op->results.begin(), op->results.end());
            for (const Block* region : op->regions) tainted_.insert(region->arguments.begin(), region->arguments.end());
        }
        if (op->callee) return false;
        if (info(op->code).effect != Effect::Writes || op->is(Opcode::Assert) || op->is(Opcode::CheckIndex))
            return true;
        for (const Op* owner = op->parent->owner; owner != loop_; owner = owner->parent->owner)
            depends = depends ||
                      (owner->is_loop() ? is_tainted(owner->body()->arguments.empty() ? owner->operands[0]
                                                                                      : owner->body()->arguments[0]) ||
                                              (owner->is(Opcode::While) && is_tainted(owner->body()->yields[0]))
                                        : is_tainted(owner->operands[0]));
        const Value* base = op->is(Opcode::Store) || op->is(Opcode::Free) ? base_of(op->operands[0]) : nullptr;
        return !depends && base && base->op && info(base->op->code).effect == Effect::Creates &&
               is_defined_in(base, loop_);
    }

    /// Whether `old` is computed from the kept values just as `fresh` is from their candidates.
    bool is_same_key(const Value* old, const Value* fresh, int depth = 0) const {
        constexpr int deepest = 8;
        for (const auto& [number, replacement] : kept_)
            if (old == loop_->carried()[number]) return fresh == replacement.candidate;
        if (!tainted_.contains(old)) return old == fresh && !is_defined_in(old, loop_);
        const Op* a = old->op;
        const Op* b = fresh->op;
        return a && b && depth < deepest && a->code == b->code && (is_pure(a) || a->is(Opcode::Load)) &&
               old->type == fresh->type && a->field == b->field && a->math == b->math && a->text == b->text &&
               std::ranges::equal(
                   a->operands, b->operands,
                   [&](const Value* x, const Value* y) { return is_same_key(x, y, depth + 1); });
    }

    Value* first_key(const Builder& builder, Value* key, Cloner& cloner) const {
        if (cloner(key) != key || !tainted_.contains(key)) return cloner(key);
        for (Value* operand : key->op->operands) first_key(builder, operand, cloner);
        builder.append(cloner.clone(key->op));
        return cloner(key);
    }

    /// For a test such as `x[i] > x[best]`, carries `x[best]` itself.
    void carry_key(const Replacement& path) {
        Op* test = path.forks.front().op->operands[0]->op;
        if (path.forks.size() != 1 || !test || !is_comparison(test->code) || test->parent != loop_->body()) return;
        const std::size_t side = tainted_.contains(test->operands[0]) ? 0 : 1;
        Value* old = test->operands[side];
        Value* fresh = test->operands[1 - side];
        if (!old->op || tainted_.contains(fresh) || !is_same_key(old, fresh)) return;
        Builder before(module_, module_.new_block(), loop_->origin);
        Cloner cloner(module_);
        for (const auto& entry : kept_) cloner.map(loop_->carried()[entry.first], loop_->inits()[entry.first]);
        Value* first = before.choose(
            before.binary(Opcode::Lt, loop_->operands[0], loop_->operands[1]),
            [&] { return first_key(before, old, cloner); }, [&] { return module_.undefined(old->type); });
        insert_before(loop_, before.block);
        Value* key = test->operands[side] = add_carried(module_, loop_, first, "best");
        loop_->next().back() = replace_on(path, fresh, key);
    }

    /// A value that is `fresh` in an iteration that wins, and else `old`.
    Value* replace_on(const Replacement& path, Value* fresh, Value* old) const {
        for (const auto& fork : std::views::reverse(path.forks)) {
            Op* op = fork.op;
            const Values arms = fork.arm == 0 ? Values{fresh, old} : Values{old, fresh};
            if (op->is(Opcode::If)) {
                for (const std::size_t arm : {0U, 1U}) op->regions[arm]->yields.push_back(arms[arm]);
                fresh = module_.add_result(op, old->type);
            } else {
                const Builder builder(module_, module_.new_block(), op->origin);
                fresh = builder.emit(Opcode::Select, {op->operands[0], arms[0], arms[1]}, old->type)->result();
                insert_after(op, builder.block);
            }
        }
        return fresh;
    }

    /// The loop's end stands for no winner.
    Value* add_winner(const Replacement& path) const {
        Value* winner = add_carried(module_, loop_, loop_->operands[1], "winner");
        loop_->next().back() = replace_on(path, loop_->index(), winner);
        return loop_->results.back();
    }

    void recompute(Builder& builder, Op* again, Value* winner) const {
        Block* lost = module_.new_block();
        std::vector<Replacement> paths;
        for (const auto& entry : kept_) {
            paths.push_back(analysis::replacement_of(again, entry.first));
            lost->yields.push_back(loop_->inits()[entry.first]);
        }
        for (const Replacement& path : paths)
            for (const Replacement::Fork& fork : path.forks) fork.op->operands[0] = module_.boolean(fork.arm == 0);
        again->index()->replacement = winner;
        for (std::size_t i = 0; i < again->results.size(); ++i) again->carried()[i]->replacement = again->inits()[i];
        std::vector<const Op*> checks;
        walk(again->body(), [&](const Op* op) {
            if (op->is(Opcode::Assert) || op->is(Opcode::CheckIndex)) checks.push_back(op);
        });
        for (const Op* check : checks) std::erase(check->parent->ops, check);
        Value* has_winner = builder.binary(Opcode::Ne, winner, loop_->operands[1]);
        Block* won = builder.region([&] {
            for (Op* op : again->body()->ops) builder.append(op);
            for (const auto& entry : kept_) builder.block->yields.push_back(again->next()[entry.first]);
        });
        Op* choice = builder.structured(Opcode::If, {has_winner}, {won, lost});
        auto result = choice->results.begin();
        for (const auto& entry : kept_) {
            std::swap(loop_->results[entry.first], *result);
            loop_->results[entry.first]->op = loop_;
            loop_->results[entry.first]->name = (*result)->name;
            (*result++)->op = choice;
        }
    }

    Module& module_;
    Op* loop_;
    /// By the number of the carried value.
    std::map<std::size_t, Replacement> kept_;
    std::set<const Value*> tainted_;
};

}  // namespace

bool isolate_winners(Module& module) {
    std::vector<Op*> loops;
    walk(module, [&](Op* op) {
        if (op->is(Opcode::For) && op->plan == LoopPlan::Store && !op->results.empty()) loops.push_back(op);
    });
    bool changed = false;
    // Inner loops come first, so that a search around one computes its winner again as a whole.
    for (Op* loop : std::views::reverse(loops)) {
        spell_out_extremes(module, loop);
        if (!Isolator(module, loop).run()) continue;
        resolve_all(loop->parent);
        module.remarks.push_back(
            {loop->origin, "loop: keeps only which iteration wins, and that one alone is reversed"});
        changed = true;
    }
    return changed;
}

}  // namespace adjoin::optimize
