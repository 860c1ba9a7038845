// Lowers the C library's functions on untyped memory: the malloc family, and the mem* functions.
#include "front/library.h"
#include "front/lowering.h"

namespace adjoin::front {

using namespace clang;
using ir::Opcode;

static const Expr* without_bit_casts(const Expr* pointer) {
    pointer = pointer->IgnoreParens();
    while (isa<CastExpr>(pointer) && llvm::is_contained({CK_BitCast, CK_NoOp}, cast<CastExpr>(pointer)->getCastKind()))
        pointer = cast<CastExpr>(pointer)->getSubExpr()->IgnoreParens();
    return pointer;
}

const Expr* without_void_cast(const Expr* pointer) {
    pointer = pointer->IgnoreParens();
    while (isa<CastExpr>(pointer) && pointer->getType()->isVoidPointerType() &&
           llvm::is_contained({CK_BitCast, CK_NoOp}, cast<CastExpr>(pointer)->getCastKind()))
        pointer = cast<CastExpr>(pointer)->getSubExpr()->IgnoreParens();
    return pointer;
}

bool is_allocator(StringRef name) {
    return llvm::is_contained({"malloc", "calloc", "realloc", "aligned_alloc", "alloca"}, name);
}

ir::Value* FunctionLowering::size_of(QualType type) {
    const ir::Type* size = module_.types.size_type();
    const ir::Type* lowered = type_of(type.getNonReferenceType());
    if (has_open_length(type)) {
        Value* count = builder_.cast(flat_length(type), size);
        while (has_open_length(type)) type = program_.context.getAsArrayType(type)->getElementType();
        return builder_.mul(count, size_of(type));
    }
    if (const ConstantArrayType* array = program_.context.getAsConstantArrayType(type))
        return builder_.mul(module_.integer(size, array->getSExtSize()), size_of(array->getElementType()));
    if (lowered->bits == 8) return module_.integer(size, 1);
    if (lowered->is(ir::TypeKind::Record) && !lowered->spelling.empty() && !lowered->is_private)
        program_.linker.types.measured.insert(lowered);
    Value* bytes =
        builder_.size_of(lowered, program_.context.getTypeSizeInChars(type.getNonReferenceType()).getQuantity());
    if (!bytes) unsupported("the size of '" + ir::to_string(lowered) + "'");
    return bytes;
}

ir::Value* FunctionLowering::allocate_bytes(const CallExpr* call, StringRef name, QualType element) {
    while (has_open_length(element)) element = program_.context.getAsArrayType(element)->getElementType();
    const ir::Type* pointer = module_.types.pointer(type_of(element));
    Value* old = nullptr;
    if (name == "realloc") old = builder_.compute(Opcode::Reinterpret, {evaluate(call->getArg(0))}, pointer);
    Value* bytes = evaluate(call->getArg(call->getNumArgs() - 1));
    if (name == "calloc") bytes = builder_.mul(evaluate(call->getArg(0)), bytes);
    if (element->isVoidType() ? old != nullptr : !element.isTriviallyCopyableType(program_.context))
        unsupported("'" + name.str() + "' for '" + element.getAsString() + "'", "use std::vector");
    // Untyped memory gets its type later; see type_allocations.
    Value* count = element->isVoidType() ? bytes : builder_.binary(Opcode::Div, bytes, size_of(element));
    Value* first = builder_.emit(Opcode::Alloc, {count}, pointer)->result();
    if (name == "calloc" && element->isVoidType()) first->op->zeroed = true;
    if (name == "calloc" && !element->isVoidType())
        builder_.for_each(module_.zero(count->type), count, [&](Value* i) { clear(builder_.index(first, i)); });
    if (old)
        builder_.if_then(builder_.binary(Opcode::Ne, old, module_.zero(pointer)), [&] {
            Value* before = builder_.emit(Opcode::CountOf, {old}, count->type)->result();
            copy_elements(first, old, builder_.select(builder_.binary(Opcode::Lt, before, count), before, count));
            builder_.emit(Opcode::Free, {old});
        });
    return first;
}

void FunctionLowering::copy_elements(Value* to, Value* from, Value* count) {
    builder_.for_each(module_.zero(count->type), count,
                      [&](Value* i) { copy(builder_.index(to, i), builder_.index(from, i)); });
}

/// The first element of what a `void*` argument points to, with arrays opened up.
std::pair<ir::Value*, QualType> FunctionLowering::elements_at(const Expr* pointer) {
    pointer = without_void_cast(pointer);
    QualType type = pointer->getType()->getPointeeType();
    while (has_open_length(type)) type = program_.context.getAsArrayType(type)->getElementType();
    if (type->isVoidType() || !type.isTriviallyCopyableType(program_.context))
        unsupported("copying the bytes of '" + type.getAsString() + "'", "pass a pointer to the real type");
    Value* first = evaluate(pointer);
    for (; first->type->element->is(ir::TypeKind::Array); first = builder_.decay(first))
        type = program_.context.getAsArrayType(type)->getElementType();
    return {first, type};
}

ir::Value* FunctionLowering::count_elements(const Expr* size, Value* each, const ir::Type* element) {
    Value* bytes = evaluate(size);
    Value* rest = builder_.binary(Opcode::Rem, bytes, each);
    builder_.if_then(builder_.binary(Opcode::Ne, rest, module_.zero(rest->type)), [&] {
        builder_.emit(Opcode::Unsupported, {})->text =
            "a size in bytes that is not plainly a multiple of sizeof(" + ir::to_string(element) + ") is not supported";
    });
    return builder_.binary(Opcode::Div, bytes, each);
}

ir::Value* FunctionLowering::copy_bytes(const CallExpr* call, StringRef name) {
    auto [to, type] = elements_at(call->getArg(0));
    Value* from = elements_at(call->getArg(1)).first;
    const ir::Type* element = to->type->element;
    const bool is_mixed = from->type != to->type;
    if (is_mixed) {
        element = ir::only_number_in(element);
        if (!element || element != ir::only_number_in(from->type->element))
            unsupported("copying the bytes of '" + ir::to_string(from->type->element) + "' into '" +
                            ir::to_string(to->type->element) + "'",
                        "a derivative cannot follow bits, so use arithmetic or <cmath>");
        for (Value** end : {&to, &from})
            *end = builder_.compute(Opcode::Reinterpret, {*end}, module_.types.pointer(element));
    }
    Value* count = count_elements(call->getArg(2),
                                  is_mixed ? builder_.size_of(element, element->bits / 8) : size_of(type), element);
    if (name == "memcpy") {
        copy_elements(to, from, count);
        return to;
    }
    Value* moved = builder_.emit(Opcode::Alloc, {count}, to->type)->result();
    moved->name = "moved";
    copy_elements(moved, from, count);
    copy_elements(to, moved, count);
    builder_.emit(Opcode::Free, {moved});
    return to;
}

ir::Value* FunctionLowering::fill_bytes(const CallExpr* call) {
    const auto [to, type] = elements_at(call->getArg(0));
    const ir::Type* element = to->type->element;
    Value* byte = evaluate(call->getArg(1));
    Value* count = count_elements(call->getArg(2), size_of(type), element);
    if (!byte->equals(0) && !(byte->equals(-1) && element->is_int()) && element->bits != 8)
        unsupported("'memset' to anything but zero", "use std::fill or a loop");
    builder_.for_each(module_.zero(count->type), count, [&](Value* i) {
        byte->equals(0) ? clear(builder_.index(to, i)) : assign(builder_.index(to, i), builder_.cast(byte, element));
    });
    return to;
}

ir::Value* FunctionLowering::call_memory(const CallExpr* call, StringRef name) {
    if (name == "memcpy" && declaration_->isDefaulted()) {
        // This is how Clang assigns an array member in an implicit operator=.
        Value* destination = evaluate(without_void_cast(call->getArg(0)));
        copy(destination, evaluate(without_void_cast(call->getArg(1))));
        return nullptr;
    }
    if (name == "free") {
        builder_.emit(Opcode::Free, {evaluate(without_bit_casts(call->getArg(0)))});
        return nullptr;
    }
    if (name == "posix_memalign") {
        const Expr* place = without_bit_casts(call->getArg(0));
        Value* address = evaluate(place);
        assign(address, allocate_bytes(call, name, place->getType()->getPointeeType()->getPointeeType()));
        return module_.zero(type_of(call->getType()));
    }
    if (is_allocator(name)) return allocate_bytes(call, name, program_.context.VoidTy);
    return builder_.compute(Opcode::Reinterpret, {name == "memset" ? fill_bytes(call) : copy_bytes(call, name)},
                            type_of(call->getType()));
}

}  // namespace adjoin::front
