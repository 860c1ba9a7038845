// What both modes clear up.
#include <algorithm>

#include "autodiff/passes.h"

namespace adjoin::autodiff {

using namespace ir;

void weaken_references(const Module& module) {
    walk(module, [](const Op* op) {
        for (std::size_t i = 0; op->callee && i < op->operands.size(); ++i)
            if (op->operands[i]->is_constant()) op->callee->body->arguments[i]->is_reference = false;
    });
}

/// What has no derivative has none at an outer level either.
static void drop_notional(Block* block, const Goal& goal) {
    std::erase_if(block->ops, [&](const Op* op) {
        const bool hands_on =
            op->is(Opcode::Part) || op->is(Opcode::Graft) || (op->is(Opcode::Detach) && !goal.is_nested);
        if (hands_on) op->result()->replacement = op->operands[0];
        return op->is_notional || hands_on;
    });
    for (const Op* op : block->ops)
        for (Block* region : op->regions) drop_notional(region, goal);
}

void drop_notional(const Module& module, const Goal& goal) {
    for (const Function* function : module.functions) {
        drop_notional(function->body, goal);
        resolve_all(function->body);
    }
}

}  // namespace adjoin::autodiff
