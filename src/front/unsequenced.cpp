#include "front/unsequenced.h"

#include "front/library.h"
#include "front/program.h"

namespace adjoin::front {
namespace {

using namespace clang;
using Step = std::pair<const void*, std::int64_t>;

Step index_step(const Expr* index) {
    index = index->IgnoreParenImpCasts();
    if (const auto* number = dyn_cast<IntegerLiteral>(index)) return {nullptr, number->getValue().getSExtValue()};
    if (const auto* name = dyn_cast<DeclRefExpr>(index)) return {name->getDecl(), 0};
    return {index, 0};
}

bool leaves_order_open(const Stmt* node) {
    if (const auto* operation = dyn_cast<BinaryOperator>(node))
        return !operation->isAssignmentOp() && !operation->isLogicalOp() && !operation->isShiftOp() &&
               !operation->isCommaOp();
    if (const auto* call = dyn_cast<CXXOperatorCallExpr>(node))
        return !call->isAssignmentOp() &&
               !llvm::is_contained({OO_LessLess, OO_GreaterGreater, OO_Subscript, OO_AmpAmp, OO_PipePipe, OO_Comma},
                                   call->getOperator());
    const auto* construction = dyn_cast<CXXConstructExpr>(node);
    return construction ? !construction->isListInitialization() : isa<CallExpr>(node);
}

/// Whether a function of a library changes the object, and the classes, that it is given.
bool advances(const FunctionDecl* callee) {
    if (callee->getOverloadedOperator() == OO_Call || callee->getOverloadedOperator() == OO_GreaterGreater)
        return works_on_opaque_class(callee);
    return callee->getIdentifier() &&
           llvm::is_contained({"push_back", "emplace_back", "pop_back", "push", "pop", "pop_front", "getline"},
                              callee->getName());
}

}  // namespace

Unsequenced::Place Unsequenced::pointee_of(const Expr* pointer, Step index) {
    pointer = pointer->IgnoreParenImpCasts();
    const auto* address = dyn_cast<UnaryOperator>(pointer);
    if (address && address->getOpcode() == UO_AddrOf)
        return index == Step() ? place_of(address->getSubExpr()) : Place();
    Place place = place_of(pointer);
    if (!isa<CXXThisExpr>(pointer)) place.steps.push_back(index);
    return place;
}

Unsequenced::Place Unsequenced::place_of(const Expr* expression) {
    expression = expression->IgnoreParenImpCasts();
    if (const auto* name = dyn_cast<DeclRefExpr>(expression)) return {name->getDecl(), {}};
    // The class stands for `this`.
    if (isa<CXXThisExpr>(expression)) return {expression->getType()->getPointeeCXXRecordDecl(), {}};
    if (const auto* member = dyn_cast<MemberExpr>(expression)) {
        Place place = member->isArrow() ? pointee_of(member->getBase(), {}) : place_of(member->getBase());
        place.steps.emplace_back(member->getMemberDecl(), 0);
        return place;
    }
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(expression))
        return pointee_of(element->getBase(), index_step(element->getIdx()));
    if (const auto* call = dyn_cast<CXXOperatorCallExpr>(expression);
        call && call->getOperator() == OO_Subscript && call->getNumArgs() == 2)
        return pointee_of(call->getArg(0), index_step(call->getArg(1)));
    const auto* operation = dyn_cast<UnaryOperator>(expression);
    return operation && operation->getOpcode() == UO_Deref ? pointee_of(operation->getSubExpr(), {}) : Place();
}

const Unsequenced::Touches& Unsequenced::summary(const FunctionDecl* function) {
    const auto [entry, is_new] = summaries_.try_emplace(function);
    if (!is_new) return entry->second;
    Touches touches = visit(function->getBody());
    const auto is_own = [&](const Place& place) {
        const auto* variable = dyn_cast<VarDecl>(place.root);
        if (!variable || variable->hasGlobalStorage() || variable->getDeclContext() != function) return false;
        const QualType type = variable->getType();
        const bool leads_elsewhere = type->isReferenceType() || (type->isPointerType() && !place.steps.empty());
        return !isa<ParmVarDecl>(variable) || !leads_elsewhere;
    };
    std::erase_if(touches.written, is_own);
    std::erase_if(touches.read, is_own);
    return entry->second = std::move(touches);
}

void Unsequenced::add_call(const FunctionDecl* callee, const Expr* object, llvm::ArrayRef<const Expr*> arguments,
                           Touches& total) {
    const auto place_of_object = [&] {
        return object->getType()->isPointerType() ? pointee_of(object, {}) : place_of(object);
    };
    if (is_from_library(callee)) {
        if (callee->getIdentifier() && llvm::is_contained({"rand", "random", "drand48", "getchar"}, callee->getName()))
            total.written.insert({callee->getCanonicalDecl(), {}});
        if (object && advances(callee)) total.written.insert(place_of_object());
        for (const Expr* argument : arguments)
            if (advances(callee) && is_opaque_class(argument->getType()->getAsRecordDecl()) &&
                !argument->getType().isConstQualified())
                total.written.insert(place_of(argument));
        return;
    }
    if (!callee->hasBody(callee)) return;
    const auto as_seen_here = [&](const Place& inner) {
        const auto* parameter = dyn_cast<ParmVarDecl>(inner.root);
        const bool is_object = isa<CXXRecordDecl>(inner.root) && isa<CXXMethodDecl>(callee) &&
                               !cast<CXXMethodDecl>(callee)->getParent()->isLambda();
        if (!is_object && (!parameter || parameter->getDeclContext() != callee)) return inner;
        if (is_object ? !object : parameter->getFunctionScopeIndex() >= arguments.size()) return Place();
        llvm::ArrayRef<Step> rest = inner.steps;
        Place outer = is_object ? place_of_object() : place_of(arguments[parameter->getFunctionScopeIndex()]);
        if (!is_object && parameter->getType()->isPointerType()) {
            outer = pointee_of(arguments[parameter->getFunctionScopeIndex()], rest.front());
            rest = rest.drop_front();
        }
        llvm::append_range(outer.steps, rest);
        return outer;
    };
    // A tree of calls must not make the lists grow exponentially.
    constexpr std::size_t most = 32;
    const Touches inner = summary(callee);
    for (const auto& [from, to] : {std::pair(&inner.written, &total.written), {&inner.read, &total.read}})
        for (auto place = from->begin(); place != from->end() && to->size() < most; ++place)
            to->insert(as_seen_here(*place));
}

void Unsequenced::compare(const Stmt* node, const Touches& first, const Touches& second) {
    for (const Place& changed : first.written)
        for (const std::set<Place>* others : {&second.written, &second.read}) {
            const auto other = others->lower_bound(changed);
            if (other == others->end() || other->root != changed.root ||
                std::ranges::mismatch(changed.steps, other->steps).in1 != changed.steps.end())
                continue;
            const SourceLocation where = cast<Expr>(node)->getExprLoc();
            if (!warned_.insert(where).second) return;
            warnings_.emplace_back(ir::ErrorCode::Unsequenced,
                                   "one operand changes '" +
                                       (isa<CXXRecordDecl>(changed.root) ? "this" : changed.root->getNameAsString()) +
                                       "' and another uses it; Adjoin goes from left to right, but a compiler need "
                                       "not, so give each its own statement",
                                   locate(changed.root->getASTContext().getSourceManager(), where));
        }
}

Unsequenced::Touches Unsequenced::visit(const Stmt* node) {
    Touches total;
    if (!node || isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(node)) return total;
    const auto* call = dyn_cast<CallExpr>(node);
    const bool is_open = leaves_order_open(node);
    for (const Stmt* child : node->children()) {
        // A method's object comes before the arguments.
        const bool takes_part = is_open && (!call || child != call->getCallee());
        Touches touches = visit(child);
        if (takes_part) {
            compare(node, total, touches);
            compare(node, touches, total);
        }
        if (is_open && !takes_part) continue;
        total.written.merge(touches.written);
        total.read.merge(touches.read);
    }
    const auto* unary = dyn_cast<UnaryOperator>(node);
    const auto* binary = dyn_cast<BinaryOperator>(node);
    const auto* conversion = dyn_cast<ImplicitCastExpr>(node);
    if (unary && unary->isIncrementDecrementOp()) total.written.insert(place_of(unary->getSubExpr()));
    if (binary && binary->isAssignmentOp()) total.written.insert(place_of(binary->getLHS()));
    if (conversion && conversion->getCastKind() == CK_LValueToRValue)
        total.read.insert(place_of(conversion->getSubExpr()));
    if (const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr) {
        const llvm::ArrayRef<const Expr*> arguments(call->getArgs(), call->getNumArgs());
        if (const auto* member = dyn_cast<CXXMemberCallExpr>(call))
            add_call(callee, member->getImplicitObjectArgument(), arguments, total);
        else if (isa<CXXOperatorCallExpr>(call) && isa<CXXMethodDecl>(callee))
            add_call(callee, arguments.front(), arguments.drop_front(), total);
        else
            add_call(callee, nullptr, arguments, total);
    }
    for (std::set<Place>* places : {&total.written, &total.read})
        while (!places->empty() && !places->begin()->root) places->erase(places->begin());
    return total;
}

}  // namespace adjoin::front
