// The vjp of a function that returns an object is the gradient of one number: the sum of each floating
// part of the result times the same part of the seed. The entry yields that number too, until reverse
// mode has used it.
#include <algorithm>
#include <set>

#include "autodiff/passes.h"
#include "ir/builder.h"

namespace adjoin::autodiff {
namespace {

using namespace ir;

void add_products(Builder& builder, Value* total, Value* seed, Value* result) {
    Module& module = builder.module;
    const Type* type = result->type->element;
    const auto add_elements = [&](Value* count, Value* seeds, Value* results) {
        builder.for_each(module.zero(count->type), count, [&](Value* i) {
            Value* part = builder.index(seeds, i);
            add_products(builder, total, part, builder.index(results, i));
        });
    };
    if (!reaches_float(type)) return;
    if (type->is_float()) {
        Value* weight = builder.load(seed);
        Value* product =
            builder.cast(builder.binary(Opcode::Scale, weight, builder.load(result)), total->type->element);
        builder.store(total, builder.add(builder.load(total), product));
    } else if (type->is(TypeKind::Array)) {
        Value* seeds = builder.decay(seed);
        add_elements(module.integer(module.types.int_type(), type->length), seeds, builder.decay(result));
    } else if (type->is(TypeKind::Vector)) {
        const auto data = [&](Value* vector) {
            return builder.emit(Opcode::VectorData, {vector}, module.types.pointer(type->element))->result();
        };
        const auto size = [&](Value* vector) {
            return builder.emit(Opcode::VectorSize, {vector}, module.types.size_type())->result();
        };
        Value* count = size(result);
        // The result's size is known only now, so a seed that is too short throws.
        builder.if_then(builder.binary(Opcode::Ne, count, module.zero(count->type)), [&] {
            Value* last = builder.offset(count, -1);
            builder.emit(Opcode::CheckIndex, {last, size(seed)});
        });
        Value* seeds = data(seed);
        add_elements(count, seeds, data(result));
    }
    for (std::size_t i = 0; i < type->fields.size(); ++i) {
        Value* part = builder.field(seed, i);
        add_products(builder, total, part, builder.field(result, i));
    }
}

/// Whether every floating value in it can be found from its type.
bool is_open(const Type* type, std::set<const Type*> enclosing = {}) {
    if (type->is(TypeKind::Opaque)) return !type->hides_floats;
    if (type->is_pointer() || !enclosing.insert(type).second) return false;
    if (type->element) return is_open(type->element, enclosing);
    return std::ranges::all_of(type->fields, [&](const Field& field) { return is_open(field.type, enclosing); });
}

}  // namespace

void seed_object_result(Module& module, Derivative kind) {
    Function* entry = module.entry.function;
    if (!module.entry.returns_object) return;
    Value* result = entry->body->yields.front();
    if (!is_open(result->type->element))
        throw Error(ErrorCode::UnsupportedSignature,
                    "a result that holds pointers, or floating values that are out of reach, is not supported",
                    entry->origin);
    if (kind != Derivative::Vjp || !reaches_float(result->type)) return;
    Parameter shape;
    shape.adjoint_prefix = module.entry.result_spelling + " ";
    shape.passing = Passing::Object;
    Value* seed = add_parameter(module, "seed", result->type, shape);
    seed->is_reference = true;
    Builder builder(module, entry->body, entry->origin);
    const Type* real = module.types.floating("double", 64);
    Value* total = builder.slot(real);
    total->op->zeroed = true;
    add_products(builder, total, seed, result);
    entry->body->yields.insert(entry->body->yields.begin(), builder.load(total));
    entry->result_types.insert(entry->result_types.begin(), real);
}

}  // namespace adjoin::autodiff
