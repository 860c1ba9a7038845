// Follows values through variables, to find those that stay built-in numbers and those that plainly depend on --wrt.
#include <clang/AST/RecursiveASTVisitor.h>

#include "front/library.h"
#include "front/retype/copy.h"

namespace adjoin::front::retype {

using namespace clang;

namespace {

/// The variable or field that an assignment to this changes, or changes a part of.
const Decl* assigned_by(const Expr* target) {
    target = target->IgnoreParenImpCasts();
    if (const auto* reference = dyn_cast<DeclRefExpr>(target)) return reference->getDecl()->getCanonicalDecl();
    if (const auto* member = dyn_cast<MemberExpr>(target)) return member->getMemberDecl()->getCanonicalDecl();
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(target)) return assigned_by(element->getBase());
    if (const auto* unary = dyn_cast<UnaryOperator>(target)) return assigned_by(unary->getSubExpr());
    const auto* call = dyn_cast<CXXOperatorCallExpr>(target);
    return call ? assigned_by(call->getArg(0)) : nullptr;
}

class FlowFinder : public RecursiveASTVisitor<FlowFinder> {
public:
    std::vector<std::pair<const Decl*, const Expr*>> flows;
    std::vector<const DeclaratorDecl*> variables;
    /// Those that are used other than by reading or assigning them.
    std::set<SourceLocation> escaping;

    static bool shouldVisitTemplateInstantiations() { return true; }
    bool TraverseDecl(Decl* declaration) {
        const auto* function = dyn_cast_or_null<FunctionDecl>(declaration);
        const FunctionDecl* outer = std::exchange(function_, function ? function : function_);
        RecursiveASTVisitor::TraverseDecl(declaration);
        function_ = outer;
        return true;
    }
    bool TraverseLambdaCapture(LambdaExpr* lambda, const LambdaCapture* capture, Expr* /*value*/) {
        return !lambda->isInitCapture(capture) || TraverseDecl(capture->getCapturedVar());
    }
    bool TraverseLambdaExpr(LambdaExpr* lambda) {
        for (const LambdaCapture& capture : lambda->explicit_captures())
            TraverseLambdaCapture(lambda, &capture, nullptr);
        if (!lambda->isGenericLambda()) return TraverseDecl(lambda->getCallOperator());
        for (FunctionDecl* instance : lambda->getDependentCallOperator()->specializations()) TraverseDecl(instance);
        return true;
    }
    bool TraverseCXXForRangeStmt(CXXForRangeStmt* loop) {
        escaping.insert(loop->getLoopVariable()->getLocation());
        flows.emplace_back(loop->getLoopVariable(), loop->getRangeInit());
        return TraverseStmt(loop->getInit()) && TraverseStmt(loop->getRangeInit()) && TraverseStmt(loop->getBody());
    }

    bool VisitVarDecl(VarDecl* variable) {
        variables.push_back(variable);
        return flow(variable, variable->getInit());
    }
    bool VisitReturnStmt(ReturnStmt* exit) { return flow(function_, exit->getRetValue()); }
    bool VisitCXXConstructorDecl(CXXConstructorDecl* constructor) {
        for (const CXXCtorInitializer* member : constructor->inits()) flow(member->getMember(), member->getInit());
        return true;
    }
    bool VisitCallExpr(CallExpr* call) {
        const bool has_object =
            isa<CXXOperatorCallExpr>(call) && isa_and_nonnull<CXXMethodDecl>(call->getDirectCallee());
        return pass(call->getDirectCallee(),
                    ArrayRef(call->getArgs(), call->getNumArgs()).drop_front(has_object ? 1 : 0));
    }
    bool VisitCXXConstructExpr(CXXConstructExpr* call) {
        return pass(call->getConstructor(), {call->getArgs(), call->getNumArgs()});
    }
    bool VisitBinaryOperator(BinaryOperator* binary) {
        return !binary->isAssignmentOp() ||
               (allow(binary->getLHS()) && flow(assigned_by(binary->getLHS()), binary->getRHS()));
    }
    bool VisitUnaryOperator(UnaryOperator* unary) {
        return !unary->isIncrementDecrementOp() || allow(unary->getSubExpr());
    }
    bool VisitImplicitCastExpr(ImplicitCastExpr* cast) {
        return cast->getCastKind() != CK_LValueToRValue || allow(cast->getSubExpr());
    }
    bool VisitDeclRefExpr(DeclRefExpr* reference) {
        const auto* variable = dyn_cast<VarDecl>(reference->getDecl());
        if (variable && !is_global(variable) && !allowed_.contains(reference)) escaping.insert(variable->getLocation());
        return true;
    }

private:
    bool flow(const Decl* target, const Expr* value) {
        if (target && value && !value->isInstantiationDependent())
            flows.emplace_back(target->getCanonicalDecl(), value);
        return true;
    }

    bool allow(const Expr* use) {
        allowed_.insert(use->IgnoreParens());
        return true;
    }

    bool pass(const FunctionDecl* callee, ArrayRef<Expr*> arguments) {
        callee = callee && !is_from_library(callee) ? callee->getDefinition() : nullptr;
        for (std::size_t i = 0; callee && i < std::min<std::size_t>(arguments.size(), callee->getNumParams()); ++i)
            flow(callee->getParamDecl(i), arguments[i]);
        return true;
    }

    const FunctionDecl* function_ = nullptr;
    std::set<const Expr*> allowed_;
};

/// Whether its type is written so that leaving one token alone keeps it built-in.
bool may_stay_plain(const VarDecl* variable) {
    if (isa<ParmVarDecl>(variable) || !variable->getType()->isRealFloatingType() || !variable->getTypeSourceInfo())
        return false;
    const TypeLoc written = variable->getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc();
    return (written.getAs<BuiltinTypeLoc>() || written.getAs<AutoTypeLoc>()) &&
           (variable->hasLocalStorage() || is_constant(variable));
}

void find_plain_variables(Copy& copy, const FlowFinder& finder) {
    std::set<SourceLocation>& plain = copy.plain_variables;
    for (const DeclaratorDecl* variable : finder.variables) plain.insert(variable->getLocation());
    for (const DeclaratorDecl* variable : finder.variables)
        if (!may_stay_plain(cast<VarDecl>(variable)) || finder.escaping.contains(variable->getLocation()))
            plain.erase(variable->getLocation());
    for (std::size_t known = 0; known != plain.size();) {
        known = plain.size();
        for (const auto& [target, value] : finder.flows)
            if (plain.contains(target->getLocation()) && sort_of(copy, value) != Sort::Plain)
                for (const Decl* each : target->redecls()) plain.erase(each->getLocation());
        // Variables that are declared together share the word for their type.
        std::set<SourceLocation> retyped_words;
        for (const DeclaratorDecl* variable : finder.variables)
            if (!plain.contains(variable->getLocation())) retyped_words.insert(variable->getTypeSpecStartLoc());
        for (const DeclaratorDecl* variable : finder.variables)
            if (retyped_words.contains(variable->getTypeSpecStartLoc())) plain.erase(variable->getLocation());
    }
}

void seed_dependent(Copy& copy) {
    const ir::Entry& entry = *copy.job.signatures.front().entry;
    const std::size_t first = entry.is_method ? 1 : 0;
    const auto add_fields = [&](const RecordDecl* record) {
        if (record) copy.dependent.insert(record->field_begin(), record->field_end());
    };
    for (std::size_t i = 0; i < copy.entry->getNumParams(); ++i) {
        if (!entry.parameters[first + i].is_wrt) continue;
        copy.dependent.insert(copy.entry->getParamDecl(i));
        add_fields(copy.entry->getParamDecl(i)->getType().getNonReferenceType()->getAsRecordDecl());
    }
    if (entry.is_method && entry.parameters.front().is_wrt) add_fields(cast<CXXMethodDecl>(copy.entry)->getParent());
}

}  // namespace

bool mentions(const Stmt* statement, const std::set<const Decl*>& declarations, bool or_size) {
    if (!statement) return false;
    if (isa<UnaryExprOrTypeTraitExpr>(statement)) return or_size;
    const auto* expression = dyn_cast<Expr>(statement);
    // No derivative passes through a whole number.
    if (!or_size && expression && expression->isPRValue() && expression->getType()->isIntegerType()) return false;
    const Decl* named = expression && isa<DeclRefExpr, MemberExpr>(expression) ? assigned_by(expression) : nullptr;
    // An object may have a derivative in only some of its fields.
    if (isa<MemberExpr>(statement) && expression->getType()->isRealFloatingType()) return declarations.contains(named);
    return declarations.contains(named) || llvm::any_of(statement->children(), [&](const Stmt* child) {
               return mentions(child, declarations, or_size);
           });
}

void find_flows(Copy& copy) {
    FlowFinder finder;
    for_each_definition(copy, [&](Decl* definition) {
        if (!isa<CXXRecordDecl>(definition)) finder.TraverseDecl(definition);
    });
    find_plain_variables(copy, finder);
    seed_dependent(copy);

    for (std::size_t known = 0; known != copy.dependent.size() + copy.measured.size() + 1;) {
        known = copy.dependent.size() + copy.measured.size() + 1;
        for (const auto& [target, value] : finder.flows) {
            const QualType type = value->getType();
            if (copy.is_retyped(type) && mentions(value, copy.dependent)) copy.dependent.insert(target);
            if (type->isIntegerType() && mentions(value, copy.measured, true)) copy.measured.insert(target);
        }
    }
}

}  // namespace adjoin::front::retype
