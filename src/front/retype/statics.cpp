// A static local of a twin is not the original's, so it must not carry anything from call to call.
#include "front/library.h"
#include "front/retype/copy.h"

namespace adjoin::front::retype {

using namespace clang;

namespace {

bool is_name_of(const Expr* expression, const VarDecl* variable) {
    const auto* reference = dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts());
    return reference && reference->getDecl() == variable;
}

bool refers_to(const Stmt* statement, const VarDecl* variable) {
    const auto* expression = dyn_cast_or_null<Expr>(statement);
    return statement && !isa<UnaryExprOrTypeTraitExpr>(statement) &&
           ((expression && is_name_of(expression, variable)) ||
            llvm::any_of(statement->children(), [&](const Stmt* child) { return refers_to(child, variable); }));
}

/// Whether a statement sets all of a variable without reading it.
bool overwrites(const Stmt* statement, const VarDecl* variable) {
    const auto* expression = dyn_cast<Expr>(statement);
    expression = expression ? expression->IgnoreImplicit() : nullptr;
    const auto is_free_of = [&](auto arguments) {
        return llvm::none_of(arguments, [&](const Expr* each) { return refers_to(each, variable); });
    };
    if (const auto* binary = dyn_cast_or_null<BinaryOperator>(expression))
        return binary->getOpcode() == BO_Assign && is_name_of(binary->getLHS(), variable) &&
               !refers_to(binary->getRHS(), variable);
    const auto* call = dyn_cast_or_null<CallExpr>(expression);
    const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
    if (!callee || !is_from_library(callee)) return false;
    const std::string name = callee->getNameAsString();
    if (const auto* method = dyn_cast<CXXMemberCallExpr>(call))
        return llvm::is_contained({"assign", "clear", "fill"}, name) &&
               is_name_of(method->getImplicitObjectArgument(), variable) && is_free_of(call->arguments());
    if (call->getNumArgs() < 2 || !is_name_of(call->getArg(0), variable) ||
        !is_free_of(llvm::drop_begin(call->arguments())))
        return false;
    const ASTContext& context = variable->getASTContext();
    const auto size =
        name == "memset" || name == "memcpy" ? call->getArg(2)->getIntegerConstantExpr(context) : std::nullopt;
    return name == "operator=" || (size && variable->getType()->isArrayType() &&
                                   *size == context.getTypeSizeInChars(variable->getType()).getQuantity());
}

/// Whether it gives the same whenever it runs, and does nothing else.
bool is_timeless(const Stmt* statement, std::set<const Decl*>& seen) {
    if (!statement) return true;
    if (isa<CXXThisExpr>(statement) && seen.empty()) return false;
    const auto* call = dyn_cast<CallExpr>(statement);
    const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
    if (call && !callee) return false;
    if (const auto* construction = dyn_cast<CXXConstructExpr>(statement)) callee = construction->getConstructor();
    if (const auto* reference = dyn_cast<DeclRefExpr>(statement))
        if (const auto* variable = dyn_cast<VarDecl>(reference->getDecl())) {
            const bool is_own = variable->hasLocalStorage() &&
                                seen.contains(cast<Decl>(variable->getDeclContext())->getCanonicalDecl());
            const bool is_fixed = !is_own && is_constant(variable) && !isa<ParmVarDecl>(variable) &&
                                  (variable->hasGlobalStorage() || is_timeless(variable->getInit(), seen));
            if (!is_own && !is_fixed) return false;
        }
    if (callee && is_from_library(callee)) {
        const auto* owner = dyn_cast<CXXRecordDecl>(callee->getDeclContext());
        const bool has_no_effect = callee->isConstexpr() || !math_name(callee).empty() ||
                                   callee->isTemplateInstantiation() || (owner && !type_arguments(owner).empty());
        if (!has_no_effect) return false;
    } else if (callee && callee->isUserProvided() && seen.insert(callee->getCanonicalDecl()).second) {
        if (!callee->hasBody() || !is_timeless(callee->getBody(), seen)) return false;
    }
    const auto* constructor = dyn_cast_or_null<CXXConstructorDecl>(callee ? callee->getDefinition() : nullptr);
    if (constructor && !is_from_library(constructor) && seen.insert(constructor->getParent()).second) {
        const bool holds = llvm::all_of(constructor->inits(), [&](const CXXCtorInitializer* member) {
            return is_timeless(member->getInit(), seen);
        });
        seen.erase(constructor->getParent());
        if (!holds) return false;
    }
    if (const auto* given = dyn_cast<CXXDefaultArgExpr>(statement)) return is_timeless(given->getExpr(), seen);
    if (const auto* given = dyn_cast<CXXDefaultInitExpr>(statement)) return is_timeless(given->getExpr(), seen);
    if (const auto* lambda = dyn_cast<LambdaExpr>(statement)) seen.insert(lambda->getCallOperator());
    return llvm::all_of(statement->children(), [&](const Stmt* child) { return is_timeless(child, seen); });
}

}  // namespace

void check_static(const Copy& copy, const VarDecl* variable, const Stmt* scope) {
    std::set<const Decl*> seen;
    bool is_sound = is_timeless(variable->getInit(), seen);
    const QualType type = variable->getType();
    if (is_sound && (!is_constant(variable) || (type->isPointerType() && !type->getPointeeType().isConstQualified() &&
                                                !type->isFunctionPointerType()))) {
        const auto statements = scope->children();
        const auto first =
            llvm::find_if(statements, [&](const Stmt* statement) { return refers_to(statement, variable); });
        // A label could lead past the statement.
        is_sound = first == statements.end() ||
                   (overwrites(*first, variable) && llvm::none_of(statements, llvm::IsaPred<LabelStmt, SwitchCase>));
    }
    if (!is_sound && !copy.job.compiles_whole())
        copy.refuse(variable->getLocation(),
                    "the static '" + variable->getNameAsString() + "', which may carry a value from call to call");
}

}  // namespace adjoin::front::retype
