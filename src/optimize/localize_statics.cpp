// Generated code cannot name a function's static variable. If every call writes it before reading it,
// nothing is remembered in it, and a local of the entry does as well.
#include <algorithm>

#include "analysis/calls.h"
#include "analysis/scratch.h"
#include "ir/builder.h"
#include "optimize/passes.h"

namespace adjoin::optimize {

using namespace ir;

void localize_statics(Module& module) {
    Block* body = module.entry.function->body;
    const auto refuse = [](const Op* op, const Origin* origin) {
        throw Error(ErrorCode::Unsupported, "the static local '" + op->result()->name + "' is not supported: it may carry a value from one call to the next; a global can", origin);
    };
    const Builder builder(module, module.new_block());
    std::map<std::string, Value*> slots;
    walk(body, [&](const Op* op) {
        if (!op->is(Opcode::Global) || !op->is_static) return;
        Value*& slot = slots[op->text];
        if (!slot) slot = Builder(module, builder.block, op->origin).slot(op->result()->type->element, op->result()->name);
        op->result()->replacement = slot;
    });
    analysis::walk_calls(module, [&](const Op* op, const Origin* origin) {
        if (op->is_static && !op->result()->replacement) refuse(op, origin);
    });
    if (slots.empty()) return;
    for (Op* slot : builder.block->ops) slot->parent = body;
    body->ops.insert(body->ops.begin(), builder.block->ops.begin(), builder.block->ops.end());
    resolve_all(body);
    const analysis::PointsTo points_to(module);
    analysis::Effects effects(module, points_to);
    for (const Op* slot : builder.block->ops)
        if (!analysis::is_written_before_read(*points_to.of(slot->result()).begin(), body, points_to, effects)) refuse(slot, slot->origin);
    tidy(module);
}

}  // namespace adjoin::optimize
