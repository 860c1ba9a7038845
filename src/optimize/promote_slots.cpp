#include <algorithm>
#include <set>
#include <utility>

#include "analysis/uses.h"
#include "ir/builder.h"
#include "ir/names.h"
#include "optimize/passes.h"

namespace adjoin::optimize {
namespace {

using namespace ir;
using SlotSet = std::set<Value*, ById>;

class Promoter {
public:
    Promoter(Module& module, Block* body) : module_(module) {
        const analysis::Uses uses(body);
        walk(body, [&](const Op* op) {
            if (op->is(Opcode::Slot) && op->result()->type->element->is_scalar() &&
                std::ranges::all_of(uses.of(op->result()), analysis::is_access))
                current_[op->result()] = nullptr;
        });
    }

    bool has_work() const { return !current_.empty(); }

    /// Finds the slots that each nested operation stores to, and returns those of the block.
    SlotSet collect_stores(const Block* block) {
        SlotSet stored;
        for (const Op* op : block->ops) {
            if (is_promoted_access(op) && !op->is(Opcode::Load)) stored.insert(op->operands[0]);
            for (const Block* region : op->regions) stored_in_[op].merge(collect_stores(region));
            if (!op->regions.empty()) stored.insert(stored_in_[op].begin(), stored_in_[op].end());
        }
        std::erase_if(stored, [&](const Value* slot) { return slot->block() == block; });
        return stored;
    }

    void rewrite(Block* block) {
        Builder builder(module_, block);
        for (Op* op : std::exchange(block->ops, {})) {
            resolve_all(op->operands);
            if (op->is(Opcode::Slot) && current_.contains(op->result())) {
                const Type* type = op->result()->type->element;
                current_[op->result()] = op->zeroed ? module_.zero(type) : module_.undefined(type);
            } else if (is_promoted_access(op)) {
                access(builder, op);
            } else {
                if (op->is(Opcode::If)) rewrite_if(op);
                if (op->is_loop()) rewrite_loop(op);
                builder.append(op);
            }
        }
        resolve_all(block->yields);
    }

private:
    bool is_promoted_access(const Op* op) const {
        return (op->is(Opcode::Load) || op->is(Opcode::Store) || op->is(Opcode::AddTo)) &&
               current_.contains(op->operands[0]);
    }

    void access(Builder& builder, Op* op) {
        const Value* slot = op->operands[0];
        Value*& value = current_[slot];
        if (op->is(Opcode::Load)) return replace(op->result(), value);
        builder.origin = op->origin;
        builder.reverses = op->reverses;
        value = op->is(Opcode::AddTo) ? builder.binary(Opcode::Sum, value, op->operands[1]) : op->operands[1];
        if (value->op && value->name.empty()) value->name = slot->name;
        if (value->op && value->type->is_float() && suggest_name(value).empty()) value->hint = slot->hint;
    }

    void rewrite_if(Op* op) {
        const SlotSet& stored = stored_in_[op];
        for (Block* region : op->regions) {
            Values before;
            for (const Value* slot : stored) before.push_back(current_[slot]);
            rewrite(region);
            auto earlier = before.begin();
            for (const Value* slot : stored) region->yields.push_back(std::exchange(current_[slot], *earlier++));
        }
        for (const Value* slot : stored) {
            current_[slot] = module_.add_result(op, slot->type->element, slot->name);
            op->results.back()->hint = slot->hint;
        }
    }

    void rewrite_loop(Op* op) {
        const SlotSet& stored = stored_in_[op];
        std::size_t number = op->results.size();
        for (const Value* slot : stored) current_[slot] = add_carried(module_, op, current_[slot], slot->name);
        rewrite(op->body());
        for (const Value* slot : stored) {
            op->next()[number] = std::exchange(current_[slot], op->results[number]);
            op->results[number++]->hint = slot->hint;
        }
    }

    Module& module_;
    /// What each promoted slot holds at the point being rewritten.
    std::unordered_map<const Value*, Value*> current_;
    std::unordered_map<const Op*, SlotSet> stored_in_;
};

}  // namespace

bool promote_slots(Module& module, Function& function) {
    Promoter promoter(module, function.body);
    if (!promoter.has_work()) return false;
    promoter.collect_stores(function.body);
    promoter.rewrite(function.body);
    return true;
}

}  // namespace adjoin::optimize
