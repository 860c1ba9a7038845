#include "autodiff/lifetimes.h"

#include <algorithm>

#include "analysis/points_to.h"

namespace adjoin::autodiff {
namespace {

using namespace ir;

void remove(const Op* op) { std::erase(op->parent->ops, op); }

void move_to_arena(Module& module, const Block* scope) {
    const analysis::PointsTo points_to(module);
    analysis::ObjectSet moved;
    walk(scope, [&](const Op* op) {
        if (op->is(Opcode::Alloc) && op->pool == 0 && enclosing_loop(op->parent) == scope->owner)
            moved.insert(*points_to.of(op->result()).begin());
    });
    std::vector<const Op*> frees;
    walk(module, [&](const Op* op) {
        if (op->is(Opcode::Free)) frees.push_back(op);
        // Only memory that is still allocated by itself knows its size.
        if (op->is(Opcode::CountOf))
            for (const int object : points_to.of(op->operands[0])) moved.erase(object);
    });
    // A `free` that may also meet other memory must stay, and so must all that it may free.
    const auto stays = [&](const Op* op) {
        const analysis::ObjectSet& freed = points_to.of(op->operands[0]);
        if (std::ranges::includes(moved, freed)) return false;
        for (const int object : freed) moved.erase(object);
        return true;
    };
    while (std::erase_if(frees, stays) > 0) {
    }
    std::ranges::for_each(frees, remove);
    for (const int object : moved) points_to.object(object).site->code = Opcode::Reserve;
}

void hoist_slots(Block* scope) {
    std::vector<Op*> slots;
    std::map<const Value*, Op*> last_use;
    walk(scope, [&](Op* op) {
        if (op->is(Opcode::Slot) && op->parent != scope && enclosing_loop(op->parent) == scope->owner)
            slots.push_back(op);
        for (const Value* operand : op->operands) last_use[operand] = op;
    });
    for (Op* slot : slots) {
        remove(slot);
        slot->parent = scope;
    }
    scope->ops.insert(scope->ops.begin(), slots.begin(), slots.end());
    // A vector in a slot frees its own buffer when the scope ends.
    for (const auto& [address, op] : last_use) {
        if (!op->is(Opcode::VectorRelease) || enclosing_loop(op->parent) != scope->owner) continue;
        const Op* slot = base_of(op->operands[0])->defined_by(Opcode::Slot);
        if (slot && slot->parent == scope) remove(op);
    }
}

}  // namespace

void extend_lifetimes(Module& module, Block* scope) {
    move_to_arena(module, scope);
    hoist_slots(scope);
}

}  // namespace adjoin::autodiff
