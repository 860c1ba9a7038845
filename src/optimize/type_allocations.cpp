// Memory from a `malloc` whose result stays a `void*` for a while, as in a wrapper, takes the type that it is used as.
#include <set>
#include <utility>

#include "analysis/points_to.h"
#include "ir/builder.h"
#include "optimize/passes.h"

namespace adjoin::optimize {

using namespace ir;

static void give_types(Module& module, Block* block, std::map<const Op*, std::set<const Type*>>& uses) {
    Builder builder(module, block);
    for (Op* op : std::exchange(block->ops, {})) {
        for (Block* region : op->regions) give_types(module, region, uses);
        builder.origin = op->origin;
        if (!uses.contains(op)) {
            builder.append(op);
            continue;
        }
        const Type* type = uses[op].empty() ? module.types.int_type() : *uses[op].begin();
        Value* each = uses[op].size() > 1 ? nullptr : builder.size_of(type, 0);
        if (!each) {
            builder.emit(Opcode::Unsupported, {})->text =
                "untyped memory that is not used as one named type is not supported; convert the result at once";
            builder.append(op);
            continue;
        }
        Op* typed = builder.emit(Opcode::Alloc, {builder.binary(Opcode::Div, op->operands[0], each)},
                                 module.types.pointer(type));
        typed->zeroed = op->zeroed;
        replace(op->result(), builder.compute(Opcode::Reinterpret, {typed->result()}, op->result()->type));
    }
}

bool type_allocations(Module& module) {
    std::map<const Op*, std::set<const Type*>> uses;
    walk(module, [&](const Op* op) {
        if (op->is(Opcode::Alloc) && op->result()->type->element->is(TypeKind::Void)) uses[op];
    });
    if (uses.empty()) return false;
    const analysis::PointsTo points_to(module);
    walk(module, [&](const Op* op) {
        if (!op->is(Opcode::Reinterpret) || !op->operands[0]->type->element->is(TypeKind::Void)) return;
        for (const int object : points_to.of(op->result()))
            if (const auto found = uses.find(points_to.object(object).site); found != uses.end())
                found->second.insert(op->result()->type->element);
    });
    for (const Function* function : module.functions) {
        give_types(module, function->body, uses);
        resolve_all(function->body);
    }
    return true;
}

}  // namespace adjoin::optimize
