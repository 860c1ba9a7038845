#include "analysis/support.h"

#include <algorithm>
#include <functional>

#include "analysis/points_to.h"

namespace adjoin::analysis {

using namespace ir;

namespace {

using Check = std::function<void(const Op*, const Origin*)>;

/// Visits operations in the order in which they first run, each with its whole chain of calls.
void walk_calls(Module& module, const Function* function, const Origin* call, std::set<const Function*>& seen,
                const Check& check) {
    if (!seen.insert(function).second) return;
    walk(function->body, [&](const Op* op) {
        const Origin* origin = module.inlined_at(op->origin, call);
        check(op, origin);
        if (op->callee) walk_calls(module, op->callee, origin, seen, check);
    });
}

/// A type within `type` that generated code cannot name, or null.
const Type* unnameable_part(const Type* type) {
    if (type->element) return unnameable_part(type->element);
    return type->is(TypeKind::Opaque) || (type->is_kept && type->spelling.empty()) ? type : nullptr;
}

/// A type within `type` that generated code cannot make without running the user's constructors, or null.
const Type* unconstructible_part(const Type* type) {
    if (type->is_kept) return type->is_plain ? nullptr : type;
    if (type->is(TypeKind::Array)) return unconstructible_part(type->element);
    for (const Field& field : type->fields)
        if (const Type* part = unconstructible_part(field.type)) return part;
    return nullptr;
}

void check_types(const Op* op, const Origin* origin) {
    const auto refuse = [&](const std::string& what) {
        throw Error(ErrorCode::Unsupported, what + " is not supported", origin);
    };
    for (const Values* values : {&op->operands, &op->results})
        for (const Value* value : *values)
            if (const Type* part = unnameable_part(value->type)) refuse("the type '" + part->name + "'");
    if (op->is(Opcode::Field)) {
        const Type* record = op->operands[0]->type->element;
        if (record->is_kept && record->fields[op->field].spelling.empty())
            refuse("looking inside the caller's '" + record->spelling + "'");
    }
    if (const Op* field = op->is(Opcode::Store) ? op->operands[0]->defined_by(Opcode::Field) : nullptr) {
        const Type* record = field->operands[0]->type->element;
        if (record->is_kept && record->fields[field->field].kind == FieldKind::Reference)
            refuse("binding the reference in a local '" + record->spelling + "', while the caller passes one too,");
    }
    const Type* made = nullptr;
    if (op->is(Opcode::Slot) || op->is(Opcode::Alloc)) made = op->result()->type->element;
    if (op->is(Opcode::VectorAllocate) || op->is(Opcode::VectorSetSize)) made = op->operands[0]->type->element->element;
    if (const Type* part = made ? unconstructible_part(made) : nullptr)
        refuse("a local '" + part->spelling + "' in memory, while the caller passes one too,");
}

void check_ownership(const PointsTo& points_to, const Op* op, const Origin* origin) {
    const auto refuse = [&](const std::string& what) {
        throw Error(ErrorCode::EscapingMemory, what + " is not supported", origin);
    };
    if (info(op->code).effect != Effect::Writes || op->operands.empty()) return;
    const bool swaps_outside = op->is(Opcode::VectorSwap) && points_to.may_be_outside(op->operands[1]);
    if (!swaps_outside && !points_to.may_be_outside(op->operands[0])) return;
    if (op->is(Opcode::Free)) refuse("freeing the caller's memory");
    if (op->is(Opcode::Store) && op->operands[1]->type->is_pointer())
        refuse("storing a pointer in the caller's memory");
    const Type* target = op->operands[0]->type->element;
    if (is_vector_op(op) && (reaches_float(target) || contains(target->element, TypeKind::Pointer)))
        refuse("resizing or replacing the caller's '" + to_string(target) + "'");
}

}  // namespace

void check_support(Module& module) {
    const auto check_all = [&](const Check& check) {
        std::set<const Function*> seen;
        walk_calls(module, module.entry.function, nullptr, seen, check);
    };
    check_all([](const Op* op, const Origin* origin) {
        if (op->is(Opcode::Unsupported)) throw Error(op->error, op->text, origin);
    });
    const PointsTo points_to(module);
    check_all([&](const Op* op, const Origin* origin) {
        check_types(op, origin);
        check_ownership(points_to, op, origin);
    });
}

}  // namespace adjoin::analysis
