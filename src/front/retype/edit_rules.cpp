// Edits the calls of functions that have a rule or a mark.
#include <llvm/ADT/StringExtras.h>

#include "front/library.h"
#include "front/retype/editor.h"

namespace adjoin::front::retype {

using namespace clang;

namespace {

QualType held_by(QualType parameter) {
    return parameter->getPointeeType().isNull() ? parameter : parameter->getPointeeType();
}

/// The tape makes an original from what is passed without a derivative, so that must not lead to other memory.
void check_parameters(Copy& copy, const Rule& rule, SourceLocation where) {
    for (const QualType type : parameter_types(rule.function)) {
        const QualType held = held_by(type);
        const CXXRecordDecl* record = held->getAsCXXRecordDecl();
        if (!copy.is_retyped(held)) continue;
        if (add_to_boundary(copy, held.getUnqualifiedType(), where) ||
            (record && record->hasDefinition() && record->isPolymorphic()))
            copy.refuse(where,
                        "an object with floating values, and with pointers or virtual functions, that is "
                        "passed to a function with a rule");
    }
}

bool may_get_void_pointer(const Rule& rule) {
    const std::vector<QualType> types = parameter_types(rule.function);
    for (std::size_t i = 0; i < types.size(); ++i) {
        const QualType held = held_by(types[i]);
        if ((rule.mask >> i & 1U) == 0 && !held->isArithmeticType() && !held->isEnumeralType()) return true;
    }
    return false;
}

/// The runtime's class that takes the function's place.
std::string stand_in_for(const Copy& copy, const Rule& rule, const char* name) {
    std::vector<std::string> arguments = {
        copy.numbers.at(BuiltinType::Double), address_text(rule.function, copy.original_name(rule.function)),
        std::to_string(rule.mask) + "U", copy.twin_spelling(rule.function->getReturnType().getUnqualifiedType())};
    for (const QualType type : parameter_types(rule.function)) arguments.push_back(copy.twin_spelling(type));
    return copy.helper(name) + "<" + llvm::join(arguments, ", ") + ">::";
}

/// The stand-in has no default arguments.
std::string defaults_of(const Copy& copy, const CallExpr* call) {
    std::string text;
    for (const Expr* argument : call->arguments()) {
        if (!isa<CXXDefaultArgExpr>(argument)) continue;
        Expr::EvalResult known;
        const bool is_known = argument->EvaluateAsRValue(known, copy.context) && !known.HasSideEffects;
        llvm::SmallString<32> value;
        if (is_known && known.Val.isInt())
            known.Val.getInt().toString(value);
        else if (is_known && known.Val.isFloat() && known.Val.getFloat().isFinite())
            known.Val.getFloat().toString(value, std::numeric_limits<double>::max_digits10, 0);
        else if (is_known && known.Val.isLValue() && known.Val.isNullPointer())
            value = "nullptr";
        else
            copy.refuse(call->getExprLoc(), "this default argument of a function with a rule");
        text += std::string(argument == call->getArg(0) ? "" : ", ") + "static_cast<" +
                copy.twin_spelling(argument->getType().getUnqualifiedType()) + ">(" + value.str().str() + ")";
    }
    return text;
}

}  // namespace

bool Editor::edit_rule_call(const CallExpr* call) {
    const Rule* rule = copy.twins.rules.of(call->getDirectCallee());
    if (!rule) return false;
    // Every instance of a template has to call this same function.
    if (!copy.twins.follows_rule(rule->function)) {
        if (copy.twins.has_twin(rule->function))
            votes.wrap(call->getSourceRange(), "::adjoin::no_derivative(", Votes::Kind::Strict, 2);
        return false;
    }
    votes.wrap(call->getSourceRange(), "(", Votes::Kind::Strict, 2);
    require_sizes(*rule);
    check_parameters(copy, *rule, call->getExprLoc());
    copy.uses_rules = true;
    rule_may_get_void_ = rule_may_get_void_ || may_get_void_pointer(*rule);

    const auto* access = dyn_cast<MemberExpr>(call->getCallee()->IgnoreParenImpCasts());
    if (!isa<CXXMemberCallExpr>(call)) {
        if (access) copy.refuse(call->getExprLoc(), "a static method with a rule that is called through an object");
        votes.replace(call->getCallee()->getSourceRange(), stand_in_for(copy, *rule, "ByRule") + "call");
    } else if (const std::string on = stand_in_for(copy, *rule, "ByMethodRule") + "on("; access->isImplicitAccess()) {
        votes.replace(access->getSourceRange(), on + "*this).call");
    } else {
        votes.wrap(access->getBase()->getSourceRange(), on + (access->isArrow() ? "*(" : "("), Votes::Kind::Strict, -2,
                   "))");
        votes.replace({access->hasQualifier() ? access->getQualifierLoc().getBeginLoc() : access->getMemberLoc(),
                       access->getEndLoc()},
                      "call");
    }
    if (const std::string defaults = defaults_of(copy, call); !defaults.empty())
        votes.replace(call->getRParenLoc(), defaults + ")");
    for (const Expr* argument : call->arguments())
        if (!isa<CXXDefaultArgExpr>(argument)) demand_exact(argument);
    return true;
}

}  // namespace adjoin::front::retype
