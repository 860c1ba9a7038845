// Note [Variable-length arrays]
// An array whose length is not in its type is lowered as its first element. A pointer to one therefore steps by as
// many elements as the array has, and the lengths are evaluated where the array, or the pointer, is declared.
#include "front/lowering.h"

namespace adjoin::front {

using namespace clang;

bool has_open_length(QualType type) {
    const ArrayType* array = type->getAsArrayTypeUnsafe();
    return array && (!isa<ConstantArrayType>(array) || has_open_length(array->getElementType()));
}

void FunctionLowering::evaluate_lengths(QualType type) {
    if (!type->isVariablyModifiedType()) return;
    const ArrayType* array = type->getAsArrayTypeUnsafe();
    const auto* variable = dyn_cast_or_null<VariableArrayType>(array);
    // The lengths of a typedef are those at the typedef.
    if (variable && variable->getSizeExpr() && !type->getAs<TypedefType>())
        lengths_[variable->getSizeExpr()] =
            builder_.cast(evaluate(variable->getSizeExpr()), module_.types.offset_type());
    if (type->getAs<TypedefType>() || (!array && type->getPointeeType().isNull())) return;
    evaluate_lengths(array ? array->getElementType() : type->getPointeeType());
}

ir::Value* FunctionLowering::flat_length(QualType type) {
    const ir::Type* offset = module_.types.offset_type();
    if (!has_open_length(type)) return module_.integer(offset, 1);
    const ArrayType* array = type->getAsArrayTypeUnsafe();
    Value* inner = flat_length(array->getElementType());
    if (const auto* fixed = dyn_cast<ConstantArrayType>(array))
        return builder_.mul(module_.integer(offset, fixed->getSExtSize()), inner);
    const auto* variable = dyn_cast<VariableArrayType>(array);
    const auto length = lengths_.find(variable ? variable->getSizeExpr() : nullptr);
    if (length == lengths_.end() || (!length->second->is_constant() && !length->second->block()))
        unsupported("an array of unknown length");
    return builder_.mul(length->second, inner);
}

ir::Value* FunctionLowering::scaled(Value* amount, QualType pointer) {
    const QualType target = pointer->getPointeeType();
    if (target.isNull() || !has_open_length(target)) return amount;
    if (amount->type->is_pointer()) unsupported("subtracting pointers to variable-length arrays");
    Value* length = flat_length(target);
    return builder_.mul(builder_.cast(amount, length->type), length);
}

void FunctionLowering::declare_array(const VarDecl* variable) {
    const QualType type = variable->getType();
    Value* count = builder_.cast(flat_length(type), module_.types.size_type());
    Value* first = builder_.emit(ir::Opcode::Alloc, {count}, module_.types.pointer(type_of(type)))->result();
    first->name = name_hint(variable);
    variables_[variable] = first;
    const Expr* initializer = variable->getInit();
    if (type.isDestructedType() != QualType::DK_none ||
        (initializer && !isa<CXXConstructExpr, InitListExpr>(initializer)))
        unsupported("this variable-length array");
    if (initializer)
        builder_.for_each(module_.zero(count->type), count, [&](Value* i) {
            Value* element = builder_.index(first, i);
            isa<InitListExpr>(initializer) ? clear(element) : construct(cast<CXXConstructExpr>(initializer), element);
        });
    context_.locals.push_back({first, type, arm_flag()});
}

}  // namespace adjoin::front
