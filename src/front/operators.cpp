// Lowers the built-in operators.
#include <utility>

#include "front/lowering.h"

namespace adjoin::front {
namespace {

using namespace clang;
using ir::Opcode;

/// Whether it is `sizeof a / sizeof a[0]`, which is the same on every platform.
bool is_array_length(const ASTContext& context, const BinaryOperator* operation) {
    const auto* whole = dyn_cast<UnaryExprOrTypeTraitExpr>(operation->getLHS()->IgnoreParens());
    const auto* part = dyn_cast<UnaryExprOrTypeTraitExpr>(operation->getRHS()->IgnoreParens());
    return operation->getOpcode() == BO_Div && whole && part &&
           context.hasSameUnqualifiedType(context.getBaseElementType(whole->getTypeOfArgument()),
                                          context.getBaseElementType(part->getTypeOfArgument()));
}

std::optional<Opcode> opcode_of(BinaryOperatorKind kind) {
    switch (kind) {
        case BO_Add: return Opcode::Add;
        case BO_Sub: return Opcode::Sub;
        case BO_Mul: return Opcode::Mul;
        case BO_Div: return Opcode::Div;
        case BO_Rem: return Opcode::Rem;
        case BO_And: return Opcode::And;
        case BO_Or: return Opcode::Or;
        case BO_Xor: return Opcode::Xor;
        case BO_Shl: return Opcode::Shl;
        case BO_Shr: return Opcode::Shr;
        case BO_LT: return Opcode::Lt;
        case BO_LE: return Opcode::Le;
        case BO_GT: return Opcode::Gt;
        case BO_GE: return Opcode::Ge;
        case BO_EQ: return Opcode::Eq;
        case BO_NE: return Opcode::Ne;
        default: return std::nullopt;
    }
}

}  // namespace

ir::Value* FunctionLowering::unary(const UnaryOperator* operation) {
    if (operation->getOpcode() == UO_AddrOf && operation->getType()->isMemberPointerType()) {
        // Like a function, a field is known by its number.
        const auto* chosen = dyn_cast_or_null<FieldDecl>(operation->getSubExpr()->getReferencedDeclOfCallee());
        if (!chosen) unsupported("a pointer to a method", "use a lambda");
        return module_.integer(module_.types.function_number(), chosen->getFieldIndex() + 1);
    }
    Value* operand = evaluate(operation->getSubExpr());
    if (operation->isIncrementDecrementOp()) {
        Value* before = load(operand);
        // Narrow integers are stepped as int, like any arithmetic on them.
        const bool is_narrow = before->type->is_int() && (before->type->bits < 32 || before->type->is_enum);
        Value* wide = is_narrow ? builder_.cast(before, module_.types.int_type()) : before;
        Value* one = module_.number(wide->type->is_pointer() ? module_.types.offset_type() : wide->type, 1);
        assign(operand, builder_.cast(arithmetic(operation->isIncrementOp() ? BO_Add : BO_Sub, wide,
                                                 scaled(one, operation->getType())),
                                      before->type));
        return operation->isPrefix() ? as_category(operation, operand, nullptr) : before;
    }
    switch (operation->getOpcode()) {
        case UO_AddrOf:
        case UO_Deref:
        case UO_Plus:
        case UO_Extension: return operand;
        case UO_Minus: return builder_.negate(operand);
        case UO_LNot: return builder_.cast(builder_.invert(truth_of(operand)), type_of(operation->getType()));
        case UO_Not: return builder_.binary(Opcode::Xor, operand, module_.integer(operand->type, -1));
        default: unsupported("the operator '" + UnaryOperator::getOpcodeStr(operation->getOpcode()).str() + "'");
    }
}

ir::Value* FunctionLowering::arithmetic(BinaryOperatorKind kind, Value* left, Value* right) {
    const std::optional<Opcode> code = opcode_of(kind);
    if (!code) unsupported("the operator '" + BinaryOperator::getOpcodeStr(kind).str() + "'");
    if (right->type->is_pointer() && kind == BO_Add) std::swap(left, right);
    if (!left->type->is_pointer() || ir::is_comparison(*code)) return builder_.binary(*code, left, right);
    if (right->type->is_pointer()) return builder_.binary(Opcode::Distance, left, right);
    const ir::Type* offset = module_.types.offset_type();
    if (kind == BO_Sub) return builder_.index(left, builder_.negate(builder_.cast(right, offset)));
    return builder_.index(left, right->type->bits < 32 || right->type->is_enum ? builder_.cast(right, offset) : right);
}

ir::Value* FunctionLowering::assignment(const BinaryOperator* operation, Value* destination) {
    Value* value = evaluate(operation->getRHS());
    Value* address = evaluate(operation->getLHS());
    if (const auto* compound = dyn_cast<CompoundAssignOperator>(operation)) {
        Value* before = builder_.cast(load(address), type_of(compound->getComputationLHSType()));
        value = builder_.cast(arithmetic(BinaryOperator::getOpForCompoundAssignment(operation->getOpcode()), before,
                                         scaled(value, operation->getType())),
                              address->type->element);
    }
    operation->getType()->isRecordType() ? copy(address, value) : assign(address, value);
    return as_category(operation, address, destination);
}

ir::Value* FunctionLowering::compare_three_ways(const BinaryOperator* operation, Value* destination) {
    Value* left = evaluate(operation->getLHS());
    Value* right = evaluate(operation->getRHS());
    if (destination->type->element->fields.size() != 1) unsupported("this '<=>'");
    Value* address = builder_.field(destination, 0);
    const ComparisonCategoryInfo& order = program_.context.CompCategories.getInfoForType(operation->getType());
    const auto number = [&](const ComparisonCategoryInfo::ValueInfo* outcome) {
        return module_.integer(address->type->element, outcome->getIntValue().getExtValue());
    };
    Value* value = number(order.getGreater());
    if (order.isPartial())
        value = builder_.select(builder_.binary(Opcode::Gt, left, right), value, number(order.getUnordered()));
    value = builder_.select(builder_.binary(Opcode::Eq, left, right), number(order.getEqualOrEquiv()), value);
    assign(address, builder_.select(builder_.binary(Opcode::Lt, left, right), number(order.getLess()), value));
    return destination;
}

ir::Value* FunctionLowering::through_member_pointer(const BinaryOperator* operation) {
    const auto* type = operation->getRHS()->getType()->castAs<MemberPointerType>();
    if (!type->isMemberDataPointer()) unsupported("a pointer to a method", "use a lambda");
    Value* object = evaluate(operation->getLHS());
    Value* number = evaluate(operation->getRHS());
    Value* address = module_.undefined(module_.types.pointer(type_of(type->getPointeeType())));
    for (const FieldDecl* candidate : type->getMostRecentCXXRecordDecl()->getDefinition()->fields())
        if (program_.context.hasSameUnqualifiedType(candidate->getType(), type->getPointeeType())) {
            Value* matches =
                builder_.binary(Opcode::Eq, number, module_.integer(number->type, candidate->getFieldIndex() + 1));
            address = builder_.select(matches, field(object, candidate), address);
        }
    return address;
}

ir::Value* FunctionLowering::binary(const BinaryOperator* operation, Value* destination) {
    const BinaryOperatorKind kind = operation->getOpcode();
    if (operation->isAssignmentOp()) return assignment(operation, destination);
    if (operation->isPtrMemOp()) return through_member_pointer(operation);
    if (kind == BO_Cmp) return compare_three_ways(operation, destination);
    if (is_array_length(program_.context, operation))
        if (Value* length = constant(operation)) return length;
    Value* left = evaluate(operation->getLHS());
    if (kind == BO_Comma) return evaluate(operation->getRHS(), destination);
    // In C, a test gives an int.
    const ir::Type* type = type_of(operation->getType());
    const auto truth = [&] { return truth_of(evaluate(operation->getRHS())); };
    if (kind == BO_LAnd)
        return builder_.cast(builder_.choose(truth_of(left), truth, [&] { return module_.boolean(false); }), type);
    if (kind == BO_LOr)
        return builder_.cast(builder_.choose(truth_of(left), [&] { return module_.boolean(true); }, truth), type);
    Value* right = evaluate(operation->getRHS());
    if (operation->isComparisonOp()) return builder_.cast(arithmetic(kind, left, right), type);
    return arithmetic(kind, scaled(left, operation->getRHS()->getType()),
                      scaled(right, operation->getLHS()->getType()));
}

}  // namespace adjoin::front
