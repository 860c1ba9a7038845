// Note [BLAS]
// A call of CBLAS or LAPACKE that has no body is lowered as its model in blas_models.inc. C cannot hold the models, so
// they may be in another unit than the call. The two therefore meet only through builtin types: every integer and
// enumeration becomes an Index, and a pointer keeps what it points to. A last argument says whether `alpha` and `beta`
// are constants, if there are any: only then may a model take a short cut for their values without losing a derivative.
#include "front/blas.h"

#include <clang/AST/ASTContext.h>

#include "front/linker.h"
#include "front/lowering.h"

namespace adjoin::front {
namespace {

using namespace clang;

/// The name without the letter of its precision; empty for any other function.
std::string model_name(const FunctionDecl* function) {
    if (!function->getIdentifier() || !function->isExternC()) return "";
    for (const StringRef library : {"cblas_", "LAPACKE_"})
        if (StringRef name = function->getName();
            name.consume_front(library) && (name.consume_front("s") || name.consume_front("d")))
            return (library + name).str();
    return "";
}

/// What a model takes in place of a type, in its own context. Null if there is nothing.
QualType passed_as(QualType type, ASTContext& to, bool is_pointee = false) {
    if (type->isSpecificBuiltinType(BuiltinType::Float)) return to.FloatTy;
    if (type->isSpecificBuiltinType(BuiltinType::Double)) return to.DoubleTy;
    if (type->isIntegralOrEnumerationType() && !is_pointee) return to.getPointerDiffType();
    if (type->isSpecificBuiltinType(BuiltinType::Int)) return to.IntTy;
    if (type->isSpecificBuiltinType(BuiltinType::Long)) return to.LongTy;
    if (type->isSpecificBuiltinType(BuiltinType::LongLong)) return to.LongLongTy;
    if (!type->isPointerType() || is_pointee) return {};
    const QualType element = passed_as(type->getPointeeType(), to, true);
    return element.isNull() ? element : to.getPointerType(element);
}

const FunctionDecl* find_model(Program& models, const std::string& name, const FunctionDecl* function) {
    std::vector<const Expr*> arguments;
    for (const ParmVarDecl* parameter : function->parameters()) {
        const QualType type = passed_as(parameter->getType(), models.context);
        if (type.isNull()) return nullptr;
        arguments.push_back(new (models.context) OpaqueValueExpr(SourceLocation(), type, VK_PRValue));
    }
    if (llvm::any_of(arguments, [](const Expr* argument) { return argument->getType()->isFloatingType(); }))
        arguments.push_back(new (models.context) OpaqueValueExpr(SourceLocation(), models.context.BoolTy, VK_PRValue));
    const Expr* call = models.call_model(name, arguments, find_models(models.context)->getLocation());
    return call ? cast<CallExpr>(call->IgnoreImplicit())->getDirectCallee() : nullptr;
}

}  // namespace

bool uses_blas(const ASTContext& context) {
    return llvm::any_of(context.getTranslationUnitDecl()->decls(), [](const Decl* declaration) {
        const auto* function = dyn_cast<FunctionDecl>(declaration);
        return function && function->isReferenced() && !model_name(function).empty();
    });
}

const FunctionDecl* FunctionLowering::blas_model(const FunctionDecl* callee) {
    const std::string name = model_name(callee);
    if (name.empty() || program_.definition(callee)) return nullptr;
    for (const Program& each : program_.linker.programs())
        if (each.has_model(name))
            return find_model(program_.linker.owner(each.context.getTranslationUnitDecl()), name, callee);
    return nullptr;
}

ir::Value* FunctionLowering::call_blas(const CallExpr* call, const FunctionDecl* model) {
    ir::Function* function = program_.function(program_.definition(model));
    ir::Values arguments;
    for (const Expr* argument : call->arguments()) {
        Value* value = evaluate(argument);
        const ir::Type* wanted = function->body->arguments[arguments.size()]->type;
        arguments.push_back(wanted->is_int() ? builder_.cast(value, wanted) : value);
    }
    const auto may_vary = [](const Value* value) { return value->type->is_float() && !value->is_constant(); };
    if (arguments.size() < function->body->arguments.size())
        arguments.push_back(module_.boolean(std::ranges::none_of(arguments, may_vary)));
    Value* result = call_lowered(function, arguments, qualified_name(call->getDirectCallee()));
    return result && !call->getType()->isVoidType() ? builder_.cast(result, type_of(call->getType())) : nullptr;
}

}  // namespace adjoin::front
