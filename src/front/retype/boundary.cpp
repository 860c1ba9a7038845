// Finds what the caller hands to retyped code, through parameters and globals.
#include <clang/AST/RecursiveASTVisitor.h>

#include "front/derivations.h"
#include "front/library.h"
#include "front/retype/copy.h"
#include "front/retype/eigen.h"

namespace adjoin::front::retype {

using namespace clang;

namespace {

/// Finds the types whose pointers may lead to more than one object, and the casts between pointers.
class PointerUses : public RecursiveASTVisitor<PointerUses> {
public:
    std::set<const Type*> stepped;
    std::vector<std::pair<QualType, QualType>> casts;

    static bool shouldVisitTemplateInstantiations() { return true; }
    bool VisitLambdaExpr(LambdaExpr* lambda) {
        if (const FunctionTemplateDecl* generic = lambda->getDependentCallOperator())
            for (FunctionDecl* instance : generic->specializations()) TraverseDecl(instance);
        return true;
    }
    bool VisitArraySubscriptExpr(ArraySubscriptExpr* access) { return step(access->getBase()); }
    bool VisitUnaryOperator(UnaryOperator* unary) {
        return !unary->isIncrementDecrementOp() || step(unary->getSubExpr());
    }
    bool VisitBinaryOperator(BinaryOperator* binary) {
        return !(binary->isAdditiveOp() || binary->isCompoundAssignmentOp()) ||
               (step(binary->getLHS()) && step(binary->getRHS()));
    }
    bool VisitCallExpr(CallExpr* call) { return pass(call->getDirectCallee(), call->arguments()); }
    bool VisitCXXConstructExpr(CXXConstructExpr* call) { return pass(call->getConstructor(), call->arguments()); }
    bool VisitCastExpr(CastExpr* cast) {
        const bool is_written = isa<ExplicitCastExpr>(cast) && cast->getType()->isPointerType();
        const QualType source = cast->getSubExprAsWritten()->getType();
        if (is_written && source->isPointerType()) casts.emplace_back(source, cast->getType());
        return cast->getCastKind() != CK_BitCast || step(cast->getSubExpr());
    }

private:
    bool step(const Expr* pointer) {
        if (pointer->getType()->isPointerType() && !pointer->IgnoreParenImpCasts()->getType()->isArrayType())
            stepped.insert(pointer->getType()->getPointeeType().getCanonicalType().getTypePtr());
        return true;
    }

    template <class Arguments>
    bool pass(const FunctionDecl* callee, Arguments arguments) {
        if (callee && is_from_library(callee))
            for (const Expr* argument : arguments) step(argument);
        return true;
    }
};

class SubclassFinder : public RecursiveASTVisitor<SubclassFinder> {
public:
    explicit SubclassFinder(const CXXRecordDecl* base) : base_(base) {}
    llvm::SetVector<const CXXRecordDecl*> found;

    static bool shouldVisitTemplateInstantiations() { return true; }
    bool TraverseDecl(Decl* declaration) {
        const bool is_open = declaration && (isa<TranslationUnitDecl>(declaration) ||
                                             (!is_from_library(declaration) && !isa<FunctionDecl>(declaration)));
        return !is_open || RecursiveASTVisitor::TraverseDecl(declaration);
    }
    bool VisitCXXRecordDecl(CXXRecordDecl* record) {
        if (record->isThisDeclarationADefinition() && !record->isDependentContext() && !record->isAbstract() &&
            record->getIdentifier() && (record == base_ || record->isDerivedFrom(base_)))
            found.insert(record);
        return true;
    }

private:
    const CXXRecordDecl* base_;
};

/// Walks the types of which twins are made at run time.
class Crossing {
public:
    Crossing(Copy& copy, SourceLocation where) : copy_(copy), where_(where) {}
    /// What its pointers point to.
    std::vector<QualType> targets;

    void add(QualType type) {
        type = type.getCanonicalType();
        if (type->isReferenceType()) return add_target(type->getPointeeType());
        if (!copy_.is_retyped(type) || type->isRealFloatingType()) return;
        if (type->isConstantArrayType()) return add(copy_.context.getAsArrayType(type)->getElementType());
        if (type->isPointerType() && !type->isFunctionPointerType()) {
            targets.push_back(type->getPointeeType());
            return add_target(type->getPointeeType());
        }
        const CXXRecordDecl* record = type->getAsCXXRecordDecl();
        if (!record || !record->hasDefinition() || record->isUnion() || record->isLambda()) refuse(type, "");
        if (is_from_library(record)) return add_library_class(record->getDefinition());
        add_class(record->getDefinition());
    }

private:
    [[noreturn]] void refuse(QualType type, const std::string& reason) const {
        copy_.refuse(
            where_,
            "the caller's '" + type.getUnqualifiedType().getAsString(copy_.context.getPrintingPolicy()) + "'" + reason);
    }

    void add_target(QualType type) {
        if (!copy_.is_retyped(type)) return;
        copy_.boundary.is_written |= !copy_.context.getBaseElementType(type).isConstQualified();
        add(type);
        const CXXRecordDecl* base = type->getAsCXXRecordDecl();
        base = base ? base->getDefinition() : nullptr;
        if (!base || !base->isPolymorphic() || copy_.boundary.subclasses.contains(base)) return;
        SubclassFinder finder(base);
        finder.TraverseDecl(copy_.context.getTranslationUnitDecl());
        if (finder.found.empty()) refuse(type, ": no class in the given files implements it");
        copy_.boundary.subclasses[base].assign(finder.found.begin(), finder.found.end());
        for (const CXXRecordDecl* subclass : finder.found) {
            copy_.twins.add_root(subclass);
            add_class(subclass);
        }
    }

    void add_library_class(const CXXRecordDecl* record) {
        const auto is_among = [&](std::initializer_list<StringRef> names) {
            return llvm::any_of(names, [&](StringRef name) { return is_standard(record, name); });
        };
        if (is_smooth_distribution(record)) return;
        const std::vector<QualType> arguments = type_arguments(record);
        if (is_eigen(record)) return add_eigen_class(record);
        if (is_among({"unique_ptr", "shared_ptr", "span"}) && !arguments[0]->isArrayType())
            return add_target(arguments[0]);
        if (is_among({"vector", "deque", "list", "array", "optional", "complex"})) return add(arguments[0]);
        if (is_among({"map", "unordered_map"}) && !copy_.is_retyped(arguments[0])) return add(arguments[1]);
        if (!is_among({"pair", "tuple"})) refuse(copy_.context.getRecordType(record), "");
        for (const QualType argument : arguments) add(argument);
    }

    void add_eigen_class(const CXXRecordDecl* record) {
        copy_.uses_eigen = true;
        if (is_view(record) && is_eigen(element_of(record)->getAsCXXRecordDecl(), {"Matrix", "Array"}))
            copy_.boundary.is_written |= !element_of(record).isConstQualified();
        else if (!is_eigen(record, {"Matrix", "Array", "SparseMatrix", "DiagonalMatrix", "Quaternion", "AngleAxis",
                                    "Rotation2D", "Translation", "Transform"}))
            refuse(copy_.context.getRecordType(record), "");
    }

    void add_class(const CXXRecordDecl* record) {
        if (!seen_.insert(record).second) return;
        copy_.boundary.classes.insert(record);
        copy_.boundary.is_written |= record->hasMutableFields();
        const QualType type = copy_.context.getRecordType(record);
        if (record->getNumVBases() > 0) refuse(type, ", which has a virtual base");
        const FunctionDecl* destructor = record->getDestructor() ? record->getDestructor()->getDefinition() : nullptr;
        if (const auto* body = destructor ? dyn_cast_or_null<CompoundStmt>(destructor->getBody()) : nullptr;
            body && !body->body_empty())
            refuse(type, ", whose destructor would run once more");
        for (const CXXBaseSpecifier& base : record->bases()) add(base.getType());
        for (const FieldDecl* field : record->fields()) {
            if (field->isBitField() || field->isAnonymousStructOrUnion())
                refuse(type, ", which has a bit-field or a member without a name");
            add(field->getType());
        }
    }

    Copy& copy_;
    SourceLocation where_;
    std::set<const CXXRecordDecl*> seen_;
};

void update_needed(Copy& copy) {
    copy.needed = copy.twins.needed();
    for (const Decl* declaration : copy.needed) {
        copy.needed_patterns.insert(pattern_of(declaration));
        if (const auto* function = dyn_cast<FunctionDecl>(declaration); function && is_generated(function))
            throw ir::Error(ir::ErrorCode::Unsupported, "the tape does not take a call of generated code",
                            locate(copy.context.getSourceManager(), function->getLocation()));
    }
}

void choose_pointees(Copy& copy, const std::vector<QualType>& targets) {
    PointerUses uses;
    for_each_definition(copy, [&](Decl* definition) { uses.TraverseDecl(definition); });
    std::vector<QualType>& pointees = copy.boundary.pointees;
    const auto add = [&](QualType pointee) {
        for (const QualType each : {pointee, pointee.withConst()})
            if (!copy.is_fat(copy.context.getPointerType(each))) pointees.push_back(each.getCanonicalType());
    };
    for (const QualType target : targets) {
        const CXXRecordDecl* record = target->getAsCXXRecordDecl();
        const bool is_stepped = target->isArrayType() || target->isRealFloatingType() ||
                                uses.stepped.contains(target.getCanonicalType().getTypePtr());
        if (!is_stepped || (record && record->isPolymorphic())) continue;
        add(target);
        // The address of a number within an element may be stepped to the next element.
        const bool is_const = copy.context.getBaseElementType(target).isConstQualified();
        for (const QualType number : {copy.context.FloatTy, copy.context.DoubleTy})
            if (!target->isRealFloatingType() && !target->isPointerType() && uses.stepped.contains(number.getTypePtr()))
                add(is_const ? number.withConst() : number);
    }
    for (std::size_t known = 0; known != pointees.size();) {
        known = pointees.size();
        for (const auto& [source, target] : uses.casts)
            if (copy.is_fat(source) && copy.is_retyped(target)) add(target->getPointeeType());
    }
}

}  // namespace

bool Copy::is_fat(QualType type) const {
    return type->isPointerType() && llvm::any_of(boundary.pointees, [&](QualType pointee) {
               return context.hasSameType(pointee, type->getPointeeType());
           });
}

bool Copy::is_mirrored(const VarDecl* variable) const {
    return is_global(variable) && !is_from_library(variable) && is_retyped(variable->getType()) &&
           (!is_constant(variable) || (!twins.has_twin(variable) && !variable->getType()->isRealFloatingType()));
}

bool add_to_boundary(Copy& copy, QualType type, SourceLocation where) {
    Crossing crossing(copy, where);
    crossing.add(type);
    return !crossing.targets.empty();
}

void find_boundary(Copy& copy) {
    std::vector<QualType> targets;
    const auto add = [&](QualType type, SourceLocation where) {
        Crossing crossing(copy, where);
        crossing.add(type);
        llvm::append_range(targets, crossing.targets);
    };
    // A subclass brings code of its own, which may use more globals.
    for (std::size_t known = 1; known != copy.needed.size();) {
        known = copy.needed.size();
        update_needed(copy);
        if (const auto* method = dyn_cast<CXXMethodDecl>(copy.entry); method && method->isInstance())
            add(copy.context.getLValueReferenceType(method->getFunctionObjectParameterType()), method->getLocation());
        for (const ParmVarDecl* parameter : copy.entry->parameters())
            add(parameter->getType(), parameter->getLocation());
        add(copy.entry->getReturnType(), copy.entry->getLocation());
        for (const Decl* declaration : copy.needed) {
            const auto* variable = dyn_cast<VarDecl>(declaration);
            if (variable && !is_constant(variable) && !copy.twins.is_visible(variable))
                copy.refuse(variable->getLocation(),
                            "the variable '" + variable->getNameAsString() + "', which no header declares");
            if (!variable || !copy.is_mirrored(variable)) continue;
            copy.boundary.globals.insert(variable);
            add(copy.context.getLValueReferenceType(variable->getMostRecentDecl()->getType().getNonReferenceType()),
                variable->getLocation());
        }
        update_needed(copy);
    }
    const auto is_shared = [](const VarDecl* global) { return !is_constant(global) && global->isExternallyVisible(); };
    if (const FunctionDecl* unseen = copy.twins.unseen_function();
        unseen && llvm::any_of(copy.boundary.globals, is_shared))
        copy.refuse(unseen->getLocation(), "a global with floating values beside '" + unseen->getNameAsString() +
                                               "', whose body is not given");
    if (const FunctionDecl* ruled = copy.twins.rule_with_state(); ruled && !copy.boundary.globals.empty())
        copy.refuse(ruled->getLocation(),
                    "a global with floating values beside '" + ruled->getNameAsString() + "', which has a rule");
    choose_pointees(copy, targets);
}

}  // namespace adjoin::front::retype
