#include <algorithm>
#include <memory_resource>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "ir/builder.h"
#include "ir/matrix_rules.h"
#include "optimize/passes.h"

namespace adjoin::optimize {
namespace {

using namespace ir;

/// The fresh memory that is all an operation changes, or null. Such a write matters only if that memory is used.
Value* written_local(const Op* op) {
    const bool writes_first_operand = op->is(Opcode::Store) || op->is(Opcode::AddTo) || op->is(Opcode::Free) ||
                                      op->is(Opcode::Retain) || (is_vector_op(op) && !op->is(Opcode::VectorSwap)) ||
                                      (op->rule && op->rule->reverse.empty() && op->results.empty());
    Value* base = writes_first_operand ? base_of(op->operands[0]) : nullptr;
    return base && base->op && info(base->op->code).effect == Effect::Creates ? base : nullptr;
}

bool has_effects(const Function* function, std::set<const Function*>& seen) {
    bool found = false;
    if (seen.insert(function).second)
        walk(function->body, [&](const Op* op) {
            found = found || op->pool != 0 || (info(op->code).effect == Effect::Writes && !written_local(op)) ||
                    (op->callee && has_effects(op->callee, seen));
        });
    return found;
}

class Liveness {
public:
    explicit Liveness(const Block* body) {
        std::vector<const Op*> roots;
        std::map<const Function*, bool> effectful;
        walk(body, [&](Op* op) {
            if (!op->callee) for_each_flow(op, [&](const Value* from, const Value* to) { sources_.emplace(to, from); });
            if (op->callee && !effectful.contains(op->callee)) {
                std::set<const Function*> seen;
                effectful[op->callee] = has_effects(op->callee, seen);
            }
            // Every run of a step must ask a pool for the same.
            if (op->pool != 0) return roots.push_back(op);
            if (op->callee ? !effectful[op->callee] : info(op->code).effect != Effect::Writes || op->is(Opcode::Rewind))
                return;
            if (const Value* memory = written_local(op))
                writers_.emplace(memory, op);
            else
                roots.push_back(op);
        });
        for (const Op* op : roots) mark(op);
        pending_.insert(pending_.end(), body->yields.begin(), body->yields.end());
        while (!pending_.empty()) {
            const Value* value = pending_.back();
            pending_.pop_back();
            if (!value->is_constant() && values_.insert(value).second) follow(value);
        }
    }

    /// Whether anything was removed.
    bool sweep(Block* block) {
        bool changed = false;
        for (Op* op : block->ops) {
            if (op->regions.empty() || !ops_.contains(op)) continue;
            for (std::size_t i = op->results.size(); i-- > 0;) {
                if (values_.contains(op->is_loop() ? op->carried()[i] : op->results[i])) continue;
                remove_carried(op, i);
                changed = true;
            }
            for (Block* region : op->regions) changed = sweep(region) || changed;
        }
        const auto is_dead = [&](const Op* op) {
            return op->is(Opcode::Rewind) ? !reserves(block) : !ops_.contains(op);
        };
        std::vector<Op*> live;
        std::ranges::remove_copy_if(block->ops, std::back_inserter(live), is_dead);
        changed = changed || live.size() != block->ops.size();
        block->ops = std::move(live);
        return changed;
    }

private:
    bool reserves(const Block* block) const {
        bool found = false;
        walk(block, [&](const Op* op) {
            found = found || (ops_.contains(op) && (op->is(Opcode::Reserve) || op->is(Opcode::Retain) || op->callee ||
                                                    (op->rule && op->rule->uses_arena)));
        });
        return found;
    }

    void mark(const Op* op) {
        for (; op && ops_.insert(op).second; op = op->parent->owner) {
            const std::size_t needed = op->operands.size() - (op->is_loop() ? op->results.size() : 0);
            pending_.insert(pending_.end(), op->operands.begin(),
                            op->operands.begin() + static_cast<std::ptrdiff_t>(needed));
            if (op->is(Opcode::While)) pending_.push_back(op->body()->yields[0]);
        }
    }

    void follow(const Value* value) {
        mark(value->op ? value->op : value->argument_of->owner);
        for (auto [source, end] = sources_.equal_range(value); source != end; ++source)
            pending_.push_back(source->second);
        for (auto [writer, end] = writers_.equal_range(value); writer != end; ++writer) mark(writer->second);
    }

    std::pmr::monotonic_buffer_resource memory_;
    std::pmr::unordered_multimap<const Value*, const Value*> sources_{&memory_};
    std::pmr::unordered_multimap<const Value*, const Op*> writers_{&memory_};
    std::pmr::unordered_set<const Value*> values_{&memory_};
    std::pmr::unordered_set<const Op*> ops_{&memory_};
    std::vector<const Value*> pending_;
};

}  // namespace

bool remove_dead_code(Module& /*module*/, Function& function) { return Liveness(function.body).sweep(function.body); }

}  // namespace adjoin::optimize
