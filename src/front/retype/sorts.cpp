// Says what a number is in retyped code: built-in, a variable, or an expression.
#include "front/library.h"
#include "front/naming.h"
#include "front/retype/copy.h"

namespace adjoin::front::retype {

using namespace clang;

namespace {

bool is_builtin_written(const TypeSourceInfo* written) {
    return written && written->getTypeLoc().getUnqualifiedLoc().getAs<BuiltinTypeLoc>();
}

Sort sort_of_declaration(const Copy& copy, const ValueDecl* named) {
    if (isa<NonTypeTemplateParmDecl>(named)) return Sort::Plain;
    const auto* variable = dyn_cast<VarDecl>(named);
    if (variable && variable->isExceptionVariable()) return Sort::Plain;
    if (variable && (!is_global(variable) || copy.twins.has_twin(variable) || copy.is_mirrored(variable)))
        return copy.plain_variables.contains(variable->getLocation()) ? Sort::Plain : Sort::Variable;
    if (variable) return Sort::Plain;
    const auto* owner = dyn_cast<RecordDecl>(named->getDeclContext());
    return owner && !copy.is_retyped(copy.context.getRecordType(owner)) ? Sort::Plain : Sort::Variable;
}

Sort sort_of_all(const Copy& copy, ArrayRef<const Expr*> operands, Sort otherwise = Sort::Tree) {
    return llvm::all_of(operands, [&](const Expr* operand) { return sort_of(copy, operand) == Sort::Plain; })
               ? Sort::Plain
               : otherwise;
}

Sort sort_of_call(const Copy& copy, const CallExpr* call) {
    const FunctionDecl* callee = call->getDirectCallee();
    if (copy.twins.follows_rule(callee)) return Sort::Variable;
    if (callee && takes_builtins(copy, callee)) return Sort::Plain;
    if (call->isGLValue() || !callee || !is_from_library(callee)) return Sort::Variable;
    return math_name(callee).empty() ? Sort::Tree : sort_of_all(copy, {call->getArgs(), call->getNumArgs()});
}

}  // namespace

std::string math_name(const FunctionDecl* function) {
    static const std::set<StringRef> names = {
        "sqrt",     "cbrt",     "exp",     "exp2",       "expm1", "log",       "log2",     "log10",     "log1p",
        "sin",      "cos",      "tan",     "asin",       "acos",  "atan",      "sinh",     "cosh",      "tanh",
        "asinh",    "acosh",    "atanh",   "erf",        "erfc",  "lgamma",    "tgamma",   "fabs",      "abs",
        "floor",    "ceil",     "trunc",   "round",      "rint",  "nearbyint", "logb",     "pow",       "atan2",
        "hypot",    "fmin",     "fmax",    "fdim",       "fmod",  "remainder", "copysign", "nextafter", "fma",
        "lerp",     "ldexp",    "scalbn",  "scalbln",    "frexp", "modf",      "remquo",   "isnan",     "isinf",
        "isfinite", "isnormal", "signbit", "fpclassify", "ilogb", "lround",    "llround",  "lrint",     "llrint"};
    const auto is_number = [](const ParmVarDecl* parameter) { return parameter->getType()->isScalarType(); };
    if (!function->getIdentifier() || isa<CXXMethodDecl>(function) ||
        !llvm::all_of(function->parameters(), is_number) ||
        (!is_from_library(function) && function->getBuiltinID() == 0))
        return "";
    StringRef name = function->getName();
    name.consume_front("__builtin_");
    if (!names.contains(name) && (name.ends_with("f") || name.ends_with("l"))) name = name.drop_back();
    return names.contains(name) ? name.str() : "";
}

bool takes_builtins(const Copy& copy, const FunctionDecl* function) {
    if (!math_name(function).empty()) return false;
    if (!is_from_library(function)) return !copy.twins.has_twin(function);
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    if (method && (!function->getPrimaryTemplate() || keeps_builtins(cast<NamedDecl>(entity_of(function))) ||
                   copy.is_retyped(copy.context.getRecordType(method->getParent()))))
        return !copy.is_retyped(copy.context.getRecordType(method->getParent()));
    if (keeps_builtins(function) ||
        (function->getIdentifier() &&
         llvm::is_contained({"format", "format_to", "print", "println"}, function->getName())))
        return true;
    // A friend of a template, or a template, is made anew for the tape's numbers.
    const auto is_class_of_numbers = [&](const ParmVarDecl* parameter) {
        return parameter->getType().getNonReferenceType()->isRecordType() && copy.is_retyped(parameter->getType());
    };
    if (llvm::any_of(function->parameters(), is_class_of_numbers)) return false;
    const TemplateArgumentList* arguments = function->getTemplateSpecializationArgs();
    const std::function<bool(const TemplateArgument&)> is_retyped = [&](const TemplateArgument& argument) {
        if (argument.getKind() == TemplateArgument::Pack) return llvm::any_of(argument.pack_elements(), is_retyped);
        return argument.getKind() == TemplateArgument::Type && copy.is_retyped(argument.getAsType());
    };
    return !arguments || llvm::none_of(arguments->asArray(), is_retyped);
}

Sort sort_of(const Copy& copy, const Expr* expression) {
    expression = expression->IgnoreParens();
    if (!expression->getType()->isRealFloatingType())
        return copy.is_retyped(expression->getType()) ? Sort::Variable : Sort::Plain;
    if (isa<FloatingLiteral>(expression)) return Sort::Plain;
    if (const auto* cast = dyn_cast<CastExpr>(expression)) {
        const Sort inner = sort_of(copy, cast->getSubExpr());
        const auto* written = dyn_cast<ExplicitCastExpr>(cast);
        return !written || (inner == Sort::Plain && is_builtin_written(written->getTypeInfoAsWritten()))
                   ? inner
                   : Sort::Variable;
    }
    if (const auto* reference = dyn_cast<DeclRefExpr>(expression))
        return sort_of_declaration(copy, reference->getDecl());
    if (const auto* member = dyn_cast<MemberExpr>(expression))
        return sort_of_declaration(copy, member->getMemberDecl());
    if (const auto* call = dyn_cast<CallExpr>(expression)) return sort_of_call(copy, call);
    if (const auto* binary = dyn_cast<BinaryOperator>(expression)) {
        if (binary->isCommaOp() || binary->isAssignmentOp())
            return sort_of(copy, binary->isCommaOp() ? binary->getRHS() : binary->getLHS());
        return binary->isPtrMemOp() ? Sort::Variable : sort_of_all(copy, {binary->getLHS(), binary->getRHS()});
    }
    if (const auto* unary = dyn_cast<UnaryOperator>(expression))
        return unary->getOpcode() == UO_Deref
                   ? Sort::Variable
                   : sort_of_all(copy, {unary->getSubExpr()}, unary->isArithmeticOp() ? Sort::Tree : Sort::Variable);
    if (const auto* choice = dyn_cast<ConditionalOperator>(expression))
        return sort_of_all(copy, {choice->getTrueExpr(), choice->getFalseExpr()}, Sort::Variable);
    if (const auto* list = dyn_cast<InitListExpr>(expression))
        return list->getNumInits() == 0 ? Sort::Plain : sort_of(copy, list->getInit(0));
    if (const Expr* inner = expression->IgnoreImplicit(); inner != expression) return sort_of(copy, inner);
    if (const auto* constant = dyn_cast<SubstNonTypeTemplateParmExpr>(expression))
        return sort_of(copy, constant->getReplacement());
    return expression->isGLValue() ? Sort::Variable : Sort::Tree;
}

}  // namespace adjoin::front::retype
