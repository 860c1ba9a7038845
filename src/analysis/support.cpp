#include "analysis/support.h"

#include <algorithm>

#include "analysis/calls.h"
#include "analysis/points_to.h"

namespace adjoin::analysis {

using namespace ir;

namespace {

/// A type within `type` that generated code cannot make without running the user's constructors, or null.
const Type* unconstructible_part(const Type* type) {
    if (type->is_kept) return type->is_plain ? nullptr : type;
    if (type->is(TypeKind::Array))
        return type->element->is(TypeKind::Opaque) ? type : unconstructible_part(type->element);
    for (const Field& field : type->fields)
        if (const Type* part = unconstructible_part(field.type)) return part;
    return nullptr;
}

void check_types(const Op* op, const Origin* origin) {
    const auto refuse = [&](const std::string& what, const std::string& instead) {
        throw Error(ErrorCode::Unsupported, what + " is not supported; " + instead, origin);
    };
    for (const Values* values : {&op->operands, &op->results})
        for (const Value* value : *values)
            if (const Type* part = unnameable_part(value->type))
                refuse("the type '" + part->name + "'",
                       part->is_kept ? "generated code has to name it, so declare it in a header, outside any function"
                                     : "use structs, arrays or std::vector for data, and templates for callbacks");
    if (op->is(Opcode::Field)) {
        const Type* record = op->operands[0]->type->element;
        if (record->is_kept && !record->fields[op->field].is_reachable)
            refuse("looking inside the caller's '" + record->spelling + "'", "pass the values that it holds instead");
    }
    if (const Op* field = op->is(Opcode::Store) ? op->operands[0]->defined_by(Opcode::Field) : nullptr) {
        const Type* record = field->operands[0]->type->element;
        if (record->is_kept && record->fields[field->field].kind == FieldKind::Reference)
            refuse("binding the reference in a local '" + record->spelling + "', while the caller passes one too,",
                   "make the member a pointer");
    }
    const Type* made = nullptr;
    if (op->is(Opcode::Slot) || op->is(Opcode::Alloc)) made = op->result()->type->element;
    if (op->is(Opcode::VectorAllocate) || op->is(Opcode::VectorSetSize)) made = op->operands[0]->type->element->element;
    if (made && ((made->is(TypeKind::Opaque) && !op->is(Opcode::Slot)) ||
                 (made->is(TypeKind::Array) && made->element->is(TypeKind::Opaque))))
        refuse("an array of '" + to_string(made) + "', or one made by 'new',", "use std::vector");
    if (const Type* part = made ? unconstructible_part(made) : nullptr)
        refuse(
            "a local '" + part->spelling + "' in memory, when the caller or a call without a body sees that class too,",
            "that works if the compiler writes its destructor and its copy and move constructors");
}

/// Functions are numbers here and addresses outside, so none may cross.
void check_function_pointers(const Module& module, const PointsTo& points_to, const Op* op, const Origin* origin) {
    const auto crosses = [&](const Value* value) {
        const Type* type = value->type;
        if (type->is_function_number)
            return op->is(Opcode::Foreign) || value->argument_of == module.entry.function->body;
        const bool is_access = op->is(Opcode::Load) || op->is(Opcode::Store);
        return is_access && type->is_pointer() && type->element->is_function_number && points_to.may_be_outside(value);
    };
    if (std::ranges::any_of(op->operands, crosses) || std::ranges::any_of(op->results, crosses))
        throw Error(ErrorCode::Unsupported,
                    "a pointer to a function that comes from, or goes to, the caller is not supported; choose it "
                    "inside the function, or use a template",
                    origin);
}

/// Clang compiles at most 256 nested brackets, and expressions need some of them.
void check_depth(const Op* op, const Origin* origin) {
    constexpr int deepest = 200;
    int depth = 0;
    for (; !op->regions.empty() && op->parent->owner; op = op->parent->owner) ++depth;
    if (depth > deepest)
        throw Error(ErrorCode::Unsupported, "more than 200 nested branches and loops are not supported", origin);
}

void check_ownership(const PointsTo& points_to, const Op* op, const Origin* origin) {
    const auto refuse = [&](const std::string& what) {
        throw Error(ErrorCode::EscapingMemory,
                    what + " is not supported; allocate before the call, or work on a local copy", origin);
    };
    if (op->is(Opcode::Foreign) && std::ranges::any_of(points_to.written_by(op), [&](int object) {
            return points_to.object(object).is_outside();
        }))
        for (std::size_t i = 0; i < op->operands.size(); ++i)
            if (holes_of(op)[i] <= Hole::WrittenPointer && op->operands[i]->type->is_pointer() && !op->runs_user_code &&
                reaches_float(op->operands[i]->type) && !points_to.may_be_outside(op->operands[i]))
                refuse("handing local memory to the caller's container");
    if (op->is(Opcode::CountOf) && points_to.may_be_outside(op->operands[0])) refuse("freeing the caller's memory");
    if (info(op->code).effect != Effect::Writes || op->operands.empty() || op->is(Opcode::Foreign)) return;
    const bool swaps_outside = op->is(Opcode::VectorSwap) && points_to.may_be_outside(op->operands[1]);
    if (!swaps_outside && !points_to.may_be_outside(op->operands[0])) return;
    if (op->is(Opcode::Free)) refuse("freeing the caller's memory");
    if (op->is(Opcode::Store) && op->operands[1]->type->is_pointer())
        refuse("storing a pointer in the caller's memory");
    const Type* target = op->operands[0]->type->element;
    if (is_vector_op(op) && reaches(target, [](const Type* part) { return part->is_pointer() || part->hides_floats; }))
        refuse("resizing or replacing the caller's '" + to_string(target) + "'");
}

/// A `void*` may only go back to a type that one of its objects came from. Callbacks share one among
/// several types, but no floating value may be seen as another kind of number.
void check_round_trips(Module& module, const PointsTo& points_to) {
    std::map<int, std::set<const Type*>> sources;
    std::map<int, std::set<const Type*>> numbers;
    walk(module, [&](const Op* op) {
        if (!op->is(Opcode::Reinterpret)) return;
        const bool erases = op->result()->type->element->is(TypeKind::Void);
        const Type* typed = (erases ? op->operands[0] : op->result())->type->element;
        for (const int object : points_to.of(op->result())) {
            if (erases) sources[object].insert(typed);
            if (typed->is_scalar()) numbers[object].insert(typed);
        }
    });
    walk_calls(module, [&](const Op* op, const Origin* origin) {
        if (!op->is(Opcode::Reinterpret) || !op->operands[0]->type->element->is(TypeKind::Void)) return;
        const Type* type = op->result()->type->element;
        const auto fits = [&](int object) {
            if (sources.contains(object))
                return std::ranges::any_of(sources[object], [&](const Type* source) {
                    return source == type || (only_number_in(type) && only_number_in(type) == only_number_in(source));
                });
            return points_to.object(object).is_outside() && (type->is_scalar() || type->is_kept);
        };
        const auto puns = [&](int object) {
            return type->is_scalar() && std::ranges::any_of(numbers[object], [&](const Type* other) {
                       return other != type && other->is_float();
                   });
        };
        if (std::ranges::none_of(points_to.of(op->result()), fits) ||
            std::ranges::any_of(points_to.of(op->result()), puns))
            throw Error(
                ErrorCode::Unsupported,
                "reading other memory as '" + to_string(type) + "' is not supported; give each type its own array",
                origin);
    });
}

/// Memory from `new` or `malloc` is the arena's, so code that is not seen must not be the one to free it.
void check_handovers(Module& module, const PointsTo& points_to) {
    ObjectSet freed;
    walk(module, [&](const Op* op) {
        if (op->is(Opcode::Free))
            freed.insert(points_to.of(op->operands[0]).begin(), points_to.of(op->operands[0]).end());
    });
    walk_calls(module, [&](const Op* op, const Origin* origin) {
        if (!op->runs_user_code) return;
        for (const int object : points_to.written_by(op))
            if (const Op* site = points_to.object(object).site;
                site && site->is(Opcode::Alloc) && !points_to.object(object).is_interior && !freed.contains(object))
                throw Error(ErrorCode::EscapingMemory,
                            "handing memory over to '" + op->callee_name + "' is not supported", origin);
    });
}

void check_straight_path(Module& module, const Function* function, const Origin* call,
                         std::set<const Function*>& seen) {
    if (!seen.insert(function).second) return;
    for (const Op* op : function->body->ops) {
        if (op->is(Opcode::Unsupported)) throw Error(op->error, op->text, module.inlined_at(op->origin, call));
        if (op->callee) check_straight_path(module, op->callee, module.inlined_at(op->origin, call), seen);
    }
}

}  // namespace

void check_certain_refusals(Module& module) {
    std::set<const Function*> seen;
    check_straight_path(module, module.entry.function, nullptr, seen);
}

void check_support(Module& module) {
    walk_calls(module, [](const Op* op, const Origin* origin) {
        if (op->is(Opcode::Unsupported)) throw Error(op->error, op->text, origin);
    });
    const PointsTo points_to(module);
    walk_calls(module, [&](const Op* op, const Origin* origin) {
        check_depth(op, origin);
        check_types(op, origin);
        check_ownership(points_to, op, origin);
        check_function_pointers(module, points_to, op, origin);
    });
    check_round_trips(module, points_to);
    check_handovers(module, points_to);
}

}  // namespace adjoin::analysis
