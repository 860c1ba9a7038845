// The vjp of a function that returns an object is the gradient of one number: the sum of each floating
// part of the result times the same part of the seed. The entry yields that number too, until reverse
// mode has used it. A jvp stores the tangent of each floating part instead.
#include "autodiff/parameters.h"
#include "ir/traverse.h"

namespace adjoin::autodiff {
namespace {

using namespace ir;

/// The result's size is known only now, so a seed or a tangent that is too short throws.
void for_each_pair(Builder& builder, Value* result, Value* other, const VisitParts& visit) {
    const auto check_size = [&](const Values& vectors) {
        Value* count = builder.vector_size(vectors[0]);
        builder.if_then(builder.binary(Opcode::Ne, count, builder.module.zero(count->type)), [&] {
            Value* last = builder.offset(count, -1);
            builder.emit(Opcode::CheckIndex, {last, builder.vector_size(vectors[1])});
        });
    };
    for_each_float(builder, {result, other}, check_size, visit);
}

void store_tangents(Builder& builder, Value* result) {
    Value* tangent = add_result_tangent(builder.module, result->type);
    builder.emit(Opcode::Foreign, {tangent})->text = shape_of_result;
    for_each_pair(builder, result, tangent, [&](const Values& floats) {
        builder.emit(Opcode::StoreTangent, {floats[1], builder.load(floats[0])});
    });
}

void add_products(Builder& builder, Value* total, Value* seed, Value* result) {
    for_each_pair(builder, result, seed, [&](const Values& floats) {
        Value* weight = builder.load(floats[1]);
        Value* product =
            builder.cast(builder.binary(Opcode::Scale, weight, builder.load(floats[0])), total->type->element);
        builder.store(total, builder.add(builder.load(total), product));
    });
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
    if (!analysis::has_outputs(kind) || !reaches_float(result->type)) return;
    Builder builder(module, entry->body, entry->origin);
    if (kind == Derivative::Jvp) return store_tangents(builder, result);
    Parameter shape;
    shape.adjoint_prefix = module.entry.result_spelling + " ";
    shape.passing = Passing::Object;
    Value* seed = add_parameter(module, "seed", result->type, shape);
    seed->is_reference = true;
    const Type* real = module.types.floating("double", 64);
    Value* total = builder.slot(real);
    total->op->zeroed = true;
    add_products(builder, total, seed, result);
    entry->body->yields.insert(entry->body->yields.begin(), builder.load(total));
    entry->result_types.insert(entry->result_types.begin(), real);
}

}  // namespace adjoin::autodiff
