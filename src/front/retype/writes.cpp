#include "front/retype/writes.h"

#include "front/library.h"
#include "front/retype/copy.h"

namespace adjoin::front::retype {

using namespace clang;

namespace {

bool is_own_variable(const Expr* target, const FunctionDecl* function) {
    target = target->IgnoreParenImpCasts();
    if (const auto* member = dyn_cast<MemberExpr>(target))
        return !member->isArrow() && is_own_variable(member->getBase(), function);
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(target))
        return element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType() &&
               is_own_variable(element->getBase(), function);
    const auto* name = dyn_cast<DeclRefExpr>(target);
    const auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    return variable && variable->hasLocalStorage() && variable->getDeclContext() == function &&
           !variable->getType()->isReferenceType();
}

}  // namespace

bool Writes::call_writes(const FunctionDecl* callee) {
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
    if (!callee || (method && method->isVirtual())) return true;
    if (!math_name(callee).empty())
        return llvm::any_of(callee->parameters(),
                            [](const ParmVarDecl* each) { return each->getType()->isPointerType(); });
    if (is_from_library(callee))
        return !llvm::is_contained({"operator[]", "operator*", "operator->", "at", "size", "front", "back", "data",
                                    "get", "min", "max", "clamp", "real", "imag"},
                                   callee->getNameAsString());
    callee = callee->getDefinition();
    if (!callee) return true;
    // A recursion counts as a write.
    if (!known_.try_emplace(callee, true).second) return known_[callee];
    return known_[callee] = writes_outside(callee->getBody(), callee);
}

bool Writes::writes_outside(const Stmt* statement, const FunctionDecl* function) {
    if (!statement) return false;
    const auto* binary = dyn_cast<BinaryOperator>(statement);
    const auto* unary = dyn_cast<UnaryOperator>(statement);
    const auto* call = dyn_cast<CallExpr>(statement);
    return (binary && binary->isAssignmentOp() && !is_own_variable(binary->getLHS(), function)) ||
           (unary && unary->isIncrementDecrementOp() && !is_own_variable(unary->getSubExpr(), function)) ||
           (call && call_writes(call->getDirectCallee())) ||
           llvm::any_of(statement->children(), [&](const Stmt* child) { return writes_outside(child, function); });
}

}  // namespace adjoin::front::retype
