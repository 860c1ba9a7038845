// Lowers expressions whose result is an address or a scalar.
#include <utility>

#include "front/library.h"
#include "front/lowering.h"
#include "ir/names.h"

namespace adjoin::front {
namespace {

using namespace clang;
using ir::Opcode;

bool is_object(const Expr* expression) {
    return expression->isPRValue() && (expression->getType()->isRecordType() || expression->getType()->isArrayType());
}

/// The expression inside a node that only annotates it, or null.
const Expr* unwrap(const Expr* expression) {
    switch (expression->getStmtClass()) {
        case Stmt::ParenExprClass: return cast<ParenExpr>(expression)->getSubExpr();
        case Stmt::ConstantExprClass:
        case Stmt::ExprWithCleanupsClass: return cast<FullExpr>(expression)->getSubExpr();
        case Stmt::CXXBindTemporaryExprClass: return cast<CXXBindTemporaryExpr>(expression)->getSubExpr();
        case Stmt::CXXDefaultArgExprClass: return cast<CXXDefaultArgExpr>(expression)->getExpr();
        case Stmt::SubstNonTypeTemplateParmExprClass:
            return cast<SubstNonTypeTemplateParmExpr>(expression)->getReplacement();
        case Stmt::CXXRewrittenBinaryOperatorClass:
            return cast<CXXRewrittenBinaryOperator>(expression)->getSemanticForm();
        case Stmt::GenericSelectionExprClass: return cast<GenericSelectionExpr>(expression)->getResultExpr();
        case Stmt::CompoundLiteralExprClass:
            return is_object(expression) ? cast<CompoundLiteralExpr>(expression)->getInitializer() : nullptr;
        case Stmt::InitListExprClass:
            return cast<InitListExpr>(expression)->isTransparent() ? cast<InitListExpr>(expression)->getInit(0)
                                                                   : nullptr;
        default: return nullptr;
    }
}

}  // namespace

void FunctionLowering::refuse(const std::string& message, ir::ErrorCode code) const {
    Refusal refusal;
    refusal.code = code;
    refusal.message = message;
    refusal.origin = builder_.origin;
    throw Refusal(refusal);
}

ir::Value* FunctionLowering::evaluate(const Expr* expression, Value* destination) {
    if (const Expr* inner = unwrap(expression)) return evaluate(inner, destination);
    if (is_object(expression) && !destination) return materialize(expression, context_.temporaries);
    const ir::Origin* outer = builder_.origin;
    if (expression->getExprLoc().isValid()) builder_.origin = program_.origin(expression->getExprLoc(), declaration_);
    Value* value = evaluate_here(expression, is_object(expression) ? destination : nullptr);
    builder_.origin = outer;
    return is_object(expression) ? destination : value;
}

ir::Value* FunctionLowering::evaluate_here(const Expr* expression, Value* destination) {
    if (const auto* conversion = dyn_cast<CastExpr>(expression)) return convert(conversion, destination);
    if (const auto* operation = dyn_cast<BinaryOperator>(expression)) return binary(operation, destination);
    if (const auto* invocation = dyn_cast<CallExpr>(expression)) return call(invocation, destination);
    if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) return conditional(choice, destination);
    if (const auto* initializer = dyn_cast<CXXDefaultInitExpr>(expression))
        return evaluate(initializer->getExpr(), destination);
    if (const auto* block = dyn_cast<StmtExpr>(expression)) return statement_value(block, destination);
    if (const auto* access = dyn_cast<MemberExpr>(expression); access && isa<FieldDecl>(access->getMemberDecl()))
        return as_category(access, member(access), destination);
    if (destination) {
        build_object(expression, destination);
        return destination;
    }
    switch (expression->getStmtClass()) {
        case Stmt::DeclRefExprClass: return reference(cast<DeclRefExpr>(expression));
        case Stmt::MemberExprClass: return member(cast<MemberExpr>(expression));
        case Stmt::UnaryOperatorClass: return unary(cast<UnaryOperator>(expression));
        case Stmt::CXXThisExprClass:
            if (!this_) unsupported("'this' here");
            return this_;
        case Stmt::OpaqueValueExprClass: return stand_ins_.at(cast<OpaqueValueExpr>(expression));
        case Stmt::ArrayInitIndexExprClass: return builder_.cast(array_index_, module_.types.size_type());
        case Stmt::CXXNewExprClass: return lower_new(cast<CXXNewExpr>(expression));
        case Stmt::CXXDeleteExprClass: lower_delete(cast<CXXDeleteExpr>(expression)); return nullptr;
        case Stmt::ArraySubscriptExprClass: {
            const auto* subscript = cast<ArraySubscriptExpr>(expression);
            Value* left = evaluate(subscript->getLHS());
            Value* right = evaluate(subscript->getRHS());
            if (right->type->is_pointer()) std::swap(left, right);
            return arithmetic(BO_Add, left, scaled(right, subscript->getBase()->getType()));
        }
        case Stmt::MaterializeTemporaryExprClass: {
            const auto* temporary = cast<MaterializeTemporaryExpr>(expression);
            return materialize(temporary->getSubExpr(),
                               temporary->getExtendingDecl() ? context_.locals : context_.temporaries);
        }
        case Stmt::CompoundLiteralExprClass: {
            Value* address = slot(type_of(expression->getType()));
            initialize(address, cast<CompoundLiteralExpr>(expression)->getInitializer());
            return as_category(expression, address, nullptr);
        }
        case Stmt::InitListExprClass:
            if (cast<InitListExpr>(expression)->getNumInits() == 1)
                return evaluate(cast<InitListExpr>(expression)->getInit(0));
            [[fallthrough]];
        case Stmt::ImplicitValueInitExprClass:
        case Stmt::CXXScalarValueInitExprClass:
        case Stmt::CXXNullPtrLiteralExprClass:
            return expression->getType()->isVoidType() ? nullptr : module_.zero(type_of(expression->getType()));
        case Stmt::IntegerLiteralClass:
        case Stmt::FloatingLiteralClass:
        case Stmt::CharacterLiteralClass:
        case Stmt::CXXBoolLiteralExprClass:
        case Stmt::GNUNullExprClass:
        case Stmt::SizeOfPackExprClass:
        case Stmt::TypeTraitExprClass:
        case Stmt::ConceptSpecializationExprClass:
        case Stmt::RequiresExprClass:
        case Stmt::CXXNoexceptExprClass: return require_constant(expression);
        case Stmt::UnaryExprOrTypeTraitExprClass:
            if (cast<UnaryExprOrTypeTraitExpr>(expression)->getKind() != UETT_SizeOf) unsupported("an alignment");
            if (cast<UnaryExprOrTypeTraitExpr>(expression)->isArgumentType())
                evaluate_lengths(cast<UnaryExprOrTypeTraitExpr>(expression)->getArgumentType());
            return size_of(cast<UnaryExprOrTypeTraitExpr>(expression)->getTypeOfArgument());
        case Stmt::CXXThrowExprClass: lower_throw(cast<CXXThrowExpr>(expression)); return nullptr;
        case Stmt::StringLiteralClass: return text_address(cast<StringLiteral>(expression));
        case Stmt::PredefinedExprClass: return text_address(cast<PredefinedExpr>(expression)->getFunctionName());
        default: unsupported(std::string("this expression (") + expression->getStmtClassName() + ")");
    }
}

void FunctionLowering::discard(const Expr* expression) {
    // An object that a foreign call returns needs no home, and its type no name.
    const auto* invocation = dyn_cast<CallExpr>(expression->IgnoreImplicit());
    const FunctionDecl* callee = invocation && is_object(invocation) ? invocation->getDirectCallee() : nullptr;
    if (callee && works_on_opaque_class(callee) && isa<CXXMethodDecl>(callee) &&
        !is_reserved(cast<CXXMethodDecl>(callee)->getParent()->getName()))
        call_foreign(invocation, nullptr);
    else
        evaluate(expression);
}

ir::Value* FunctionLowering::constant(const Expr* expression) {
    Expr::EvalResult result;
    const ir::Type* type = type_of(expression->getType());
    if (!type->is_scalar() || type->is_function_number || !expression->EvaluateAsRValue(result, program_.context) ||
        result.HasSideEffects)
        return nullptr;
    if (result.Val.isInt()) {
        const llvm::APSInt& number = result.Val.getInt();
        return module_.integer(
            type, number.isSigned() ? number.getSExtValue() : static_cast<std::int64_t>(number.getZExtValue()));
    }
    if (!result.Val.isFloat()) return nullptr;
    llvm::SmallString<64> digits;
    digits.resize_for_overwrite(digits.capacity());
    result.Val.getFloat().convertToHexString(digits.data(), 0, false, llvm::APFloat::rmNearestTiesToEven);
    return module_.real(type, std::strtold(digits.data(), nullptr));
}

ir::Value* FunctionLowering::require_constant(const Expr* expression) {
    Value* value = constant(expression);
    if (!value) unsupported("a constant of type '" + ir::to_string(type_of(expression->getType())) + "'");
    return value;
}

ir::Value* FunctionLowering::load(Value* address) {
    if (!address->type->element->is_scalar())
        unsupported("a value of type '" + ir::to_string(address->type->element) + "'");
    return builder_.load(address);
}

void FunctionLowering::assign(Value* address, Value* value) {
    if (address->type->element != value->type || !value->type->is_scalar())
        unsupported("a value of type '" + ir::to_string(address->type->element) + "'");
    builder_.store(address, value);
}

ir::Value* FunctionLowering::field(Value* object, const FieldDecl* declaration) {
    if (!object->type->element->is(ir::TypeKind::Record))
        unsupported("a member of '" + ir::to_string(object->type->element) + "'",
                    declaration->getParent()->isUnion() ? "make the union a struct" : "");
    Value* address = builder_.field(object, TypeLowering::field_number(declaration));
    return declaration->getType()->isReferenceType() ? load(address) : address;
}

ir::Value* FunctionLowering::member(const MemberExpr* access) {
    Value* object = evaluate(access->getBase());
    const ValueDecl* declared = access->getMemberDecl();
    if (const auto* data = dyn_cast<FieldDecl>(declared)) return field(object, data);
    if (const auto* variable = dyn_cast<VarDecl>(declared)) return variable_address(variable);
    if (const auto* enumerator = dyn_cast<EnumConstantDecl>(declared))
        return module_.integer(type_of(access->getType()), enumerator->getInitVal().getExtValue());
    unsupported("a pointer to a method");
}

ir::Value* FunctionLowering::read(const Expr* place) {
    place = place->IgnoreParens();
    if (const auto* choice = dyn_cast<ConditionalOperator>(place);
        choice && !isa<CXXThrowExpr>(choice->getTrueExpr()->IgnoreParens()) &&
        !isa<CXXThrowExpr>(choice->getFalseExpr()->IgnoreParens()))
        return builder_.choose(
            truth_of(evaluate(choice->getCond())), [&] { return read(choice->getTrueExpr()); },
            [&] { return read(choice->getFalseExpr()); });
    if (const auto* name = dyn_cast<DeclRefExpr>(place); name && !variables_.contains(name->getDecl()))
        if (Value* value = constant(name)) return value;
    return load(evaluate(place));
}

/// Recognises what the `assert` macro expands to, so that it stays an `assert` that NDEBUG can switch off.
bool FunctionLowering::lower_assertion(const Expr* holds, const Stmt* otherwise) {
    const auto* expression = dyn_cast_or_null<Expr>(otherwise);
    const auto* failure = expression ? dyn_cast<CallExpr>(expression->IgnoreParenImpCasts()) : nullptr;
    const FunctionDecl* callee = failure ? failure->getDirectCallee() : nullptr;
    if (!callee || !callee->getIdentifier() || callee->getName() != "__assert_fail") return false;
    const auto* text = dyn_cast<StringLiteral>(failure->getArg(0)->IgnoreParenImpCasts());
    builder_.emit(Opcode::Assert, {truth_of(evaluate(holds))})->text =
        ir::string_literal(text ? text->getString() : "");
    return true;
}

ir::Value* FunctionLowering::conditional(const ConditionalOperator* choice, Value* destination) {
    if (lower_assertion(choice->getCond(), choice->getFalseExpr())) return nullptr;
    Value* truth = truth_of(evaluate(choice->getCond()));
    const auto arm = [&](const Expr* expression) {
        Value* value = evaluate(expression, destination);
        if (value || destination || choice->getType()->isVoidType()) return value;
        // This arm throws.
        return module_.undefined(
            type_of(choice->isGLValue() ? program_.context.getPointerType(choice->getType()) : choice->getType()));
    };
    const auto then = [&] { return arm(choice->getTrueExpr()); };
    const auto otherwise = [&] { return arm(choice->getFalseExpr()); };
    if (!destination && !choice->getType()->isVoidType()) return builder_.choose(truth, then, otherwise);
    ir::Block* first = builder_.region(then);
    builder_.structured(Opcode::If, {truth}, {first, builder_.region(otherwise)});
    return destination;
}

}  // namespace adjoin::front
