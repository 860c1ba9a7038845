// Generated code cannot name a function's static variable, so the entry gets a local in its place and
// passes it to the helpers that use it. That is right for a constant, which the entry initialises, and
// for a workspace that every call writes before it reads.
#include <algorithm>

#include "analysis/calls.h"
#include "analysis/scratch.h"
#include "ir/builder.h"
#include "ir/pass_down.h"
#include "optimize/passes.h"

namespace adjoin::optimize {
namespace {

using namespace ir;

std::int64_t count_scalars(const Type* type) {
    if (type->is(TypeKind::Array)) return type->length * count_scalars(type->element);
    std::int64_t count = type->fields.empty() ? 1 : 0;
    for (const Field& field : type->fields) count += count_scalars(field.type);
    return count;
}

void replace_static(Module& module, const std::string& key, Value* slot) {
    const auto names_it = [&](const Op* op) { return op->is_static && op->text == key; };
    const auto addresses = pass_down(module, slot, true, names_it);
    for (const Function* function : module.functions) {
        walk(function->body, [&](const Op* op) {
            if (names_it(op)) op->result()->replacement = addresses.at(function);
        });
        resolve_all(function->body);
    }
}

/// Whether anything but an initialiser writes to the object, or to what it holds, as it can by casting const away.
bool is_changed(int object, const Block* body, const analysis::PointsTo& points_to, analysis::Effects& effects) {
    analysis::Places held;
    held.add(object, nullptr);
    for (const auto& [holder, targets] : points_to.contents())
        for (const int target : targets)
            if (holder.first == object && !points_to.object(target).is_outside()) held.add(target, nullptr);
    return std::ranges::any_of(body->ops, [&](const Op* op) {
        const Origin* outermost = op->origin;
        while (outermost && outermost->caller) outermost = outermost->caller;
        return !(outermost && outermost->location->fills_constant) && effects.of(op).writes.overlaps(held);
    });
}

}  // namespace

bool localize_statics(Module& module) {
    Block* body = module.entry.function->body;
    std::vector<const Op*> statics;
    std::vector<const Origin*> chains;
    analysis::walk_calls(module, [&](const Op* op, const Origin* origin) {
        if (!op->is_static || std::ranges::find(statics, op->text, &Op::text) != statics.end()) return;
        statics.push_back(op);
        chains.push_back(origin);
    });
    if (statics.empty()) return false;
    std::vector<Op*> slots;
    for (const Op* op : statics) {
        Value* slot = Builder(module, body, op->origin).slot(op->result()->type->element, op->result()->name);
        std::ranges::rotate(body->ops, body->ops.end() - 1);
        replace_static(module, op->text, slot);
        slots.push_back(slot->op);
    }
    const analysis::PointsTo points_to(module);
    analysis::Effects effects(module, points_to);
    for (std::size_t i = 0; i < slots.size(); ++i) {
        const Value* slot = slots[i]->result();
        const int object = *points_to.of(slot).begin();
        if (statics[i]->is_const ? is_changed(object, body, points_to, effects)
                                 : !analysis::is_written_before_read(object, body, points_to, effects))
            throw Error(ErrorCode::Unsupported,
                        "the static '" + slot->name +
                            "' is not supported: it may carry a value from one call to the next, and generated code "
                            "cannot name it; make it a global that is not static",
                        chains[i]);
    }
    // A workspace is often static because it is too large for the stack.
    constexpr std::int64_t most_on_stack = 1024;
    for (Op* slot : slots) {
        if (count_scalars(slot->result()->type->element) <= most_on_stack) continue;
        slot->code = Opcode::Alloc;
        slot->operands = {module.integer(module.types.size_type(), 1)};
    }
    tidy(module);
    return true;
}

}  // namespace adjoin::optimize
