#include "front/library.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <set>
#include "front/eigen.h"

namespace adjoin::front {
namespace {

using namespace clang;

const TemplateArgumentList& arguments_of(const CXXRecordDecl* record) {
    return cast<ClassTemplateSpecializationDecl>(record)->getTemplateArgs();
}

StringRef header_of(const Decl* declaration) {
    const SourceManager& sources = declaration->getASTContext().getSourceManager();
    return llvm::sys::path::stem(sources.getFilename(sources.getExpansionLoc(declaration->getLocation())));
}

bool is_one_of(StringRef name, std::initializer_list<StringRef> names) { return llvm::is_contained(names, name); }

bool is_opaque(QualType type) {
    type = type.getNonReferenceType();
    return is_opaque_class(type->isPointerType() ? type->getPointeeCXXRecordDecl() : type->getAsCXXRecordDecl());
}

bool holds_floats(QualType type, std::set<const Type*>& seen) {
    type = type.getCanonicalType();
    if (type->hasFloatingRepresentation()) return true;
    if (!seen.insert(type.getTypePtr()).second) return false;
    if (type->isArrayType()) return holds_floats(type->castAsArrayTypeUnsafe()->getElementType(), seen);
    if (!type->getPointeeType().isNull()) return holds_floats(type->getPointeeType(), seen);
    const RecordDecl* record = type->getAsRecordDecl();
    if (!record) return false;
    if (is_from_library(record) && is_one_of(header_of(record), {"random", "chrono"})) return false;
    if (isa<ClassTemplateSpecializationDecl>(record) && is_from_library(record) &&
        llvm::any_of(type_arguments(cast<CXXRecordDecl>(record)),
                     [&](QualType each) { return holds_floats(each, seen); }))
        return true;
    record = record->getDefinition();
    if (!record || (is_from_library(record) && record->isInStdNamespace())) return false;
    return llvm::any_of(record->fields(),
                        [&](const FieldDecl* field) { return holds_floats(field->getType(), seen); }) ||
           llvm::any_of(bases_of(record),
                        [&](const CXXBaseSpecifier& base) { return holds_floats(base.getType(), seen); });
}

bool is_in_standard_library(const Decl* declaration) {
    const DeclContext* outermost = declaration->getDeclContext();
    while (outermost->getParent() && !outermost->getParent()->getRedeclContext()->isTranslationUnit())
        outermost = outermost->getParent();
    const auto* space = dyn_cast<NamespaceDecl>(outermost);
    return space && (space->getName() == "std" || is_reserved(space->getName()));
}

}  // namespace

bool is_from_library(const Decl* declaration) {
    return declaration->getASTContext().getSourceManager().isInSystemHeader(declaration->getLocation());
}

bool is_reserved(StringRef name) {
    return name.starts_with("__") || (name.size() > 1 && name[0] == '_' && name[1] >= 'A' && name[1] <= 'Z');
}

bool is_standard(const CXXRecordDecl* record, StringRef name) {
    return isa_and_nonnull<ClassTemplateSpecializationDecl>(record) && record->isInStdNamespace() &&
           record->getName() == name;
}

QualType element_of(const CXXRecordDecl* record) { return arguments_of(record)[0].getAsType(); }

std::vector<QualType> type_arguments(const CXXRecordDecl* record) {
    std::vector<QualType> types;
    if (!isa<ClassTemplateSpecializationDecl>(record)) return types;
    for (const TemplateArgument& argument : arguments_of(record).asArray())
        for (const TemplateArgument& each :
             argument.getKind() == TemplateArgument::Pack ? argument.pack_elements() : llvm::ArrayRef(argument))
            if (each.getKind() == TemplateArgument::Type) types.push_back(each.getAsType());
    return types;
}

llvm::ArrayRef<CXXBaseSpecifier> bases_of(const RecordDecl* record) {
    const auto* derived = dyn_cast<CXXRecordDecl>(record);
    return derived ? llvm::ArrayRef(derived->bases_begin(), derived->bases_end()) : llvm::ArrayRef<CXXBaseSpecifier>();
}

std::string model_of(const CXXRecordDecl* record) {
    if (is_standard(record, "vector")) {
        const bool is_usual =
            !element_of(record)->isBooleanType() && !is_opaque_class(element_of(record)->getAsCXXRecordDecl());
        const CXXRecordDecl* allocator = arguments_of(record)[1].getAsType()->getAsCXXRecordDecl();
        return is_usual && (is_standard(allocator, "allocator") || is_eigen(allocator, {"aligned_allocator"}))
                   ? "vector"
                   : "";
    }
    if (is_standard(record, "shared_ptr")) return element_of(record)->isArrayType() ? "" : "shared";
    if (is_standard(record, "complex")) return element_of(record)->isRealFloatingType() ? "complex" : "";
    return is_standard(record, "optional") ? "optional" : eigen_model_of(record);
}

bool is_opaque_class(const RecordDecl* record) {
    if (!record || !is_from_library(record) || record->isLambda() || !model_of(dyn_cast<CXXRecordDecl>(record)).empty())
        return false;
    if (!is_in_standard_library(record))
        return is_reserved(record->getName()) || (record->getName() == "IOFormat" && is_eigen(record));
    // An iterator belongs with its container.
    if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
        instance && header_of(record) == "stl_iterator" && record->getName().contains("iterator") &&
        !record->getName().contains("insert"))
        return llvm::any_of(instance->getTemplateArgs().asArray(), [](const TemplateArgument& argument) {
            return argument.getKind() == TemplateArgument::Type &&
                   is_opaque_class(argument.getAsType()->getAsCXXRecordDecl());
        });
    // These headers hold plain structs and functors, whose source is as good as the user's own.
    return !is_one_of(
        header_of(record),
        {"array", "tuple", "utility", "stl_pair", "span", "initializer_list", "unique_ptr", "refwrap", "type_traits",
         "limits", "optional", "stl_iterator", "stl_iterator_base_types", "iterator_concepts", "stl_function",
         "predefined_ops", "stl_algobase", "stl_algo", "cpp_type_traits", "ranges_algo", "ranges_algobase",
         "ranges_base", "ranges_cmp", "ranges_util", "compare", "concepts", "uses_allocator", "functional", "ranges",
         "stl_heap", "stl_numeric", "numeric",
         // The same in libc++.
         "wrap_iter", "pair", "compressed_pair", "operations", "comp", "iterator_traits"});
}

bool holds_floats(QualType type) {
    std::set<const Type*> seen;
    return holds_floats(type, seen);
}

bool may_call_user_code(const CXXRecordDecl* record) {
    if (!record) return false;
    if (!is_from_library(record)) return true;
    return isa<ClassTemplateSpecializationDecl>(record) &&
           llvm::any_of(arguments_of(record).asArray(), [](const TemplateArgument& argument) {
               if (argument.getKind() != TemplateArgument::Type) return argument.getKind() == TemplateArgument::Pack;
               const QualType type = argument.getAsType();
               return type->isFunctionType() || type->isFunctionPointerType() ||
                      may_call_user_code(type->getAsCXXRecordDecl());
           });
}

bool may_throw(const FunctionDecl* function) {
    const auto* constructor = dyn_cast<CXXConstructorDecl>(function);
    if (constructor && (constructor->isCopyOrMoveConstructor() || constructor->isDefaultConstructor())) return false;
    const auto* type = function->getType()->getAs<FunctionProtoType>();
    return type && !function->isExternC() && function->getOverloadedOperator() != OO_Equal &&
           (isUnresolvedExceptionSpec(type->getExceptionSpecType()) || !type->isNothrow());
}

bool is_replayable(const FunctionDecl* function) {
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    if (!method || !is_from_library(method)) return false;
    const CXXRecordDecl* owner = method->getParent();
    if (header_of(owner) == "random") return owner->isTriviallyCopyable() && owner->getName() != "random_device";
    return method->isConst() && is_one_of(owner->getName(), {"map", "unordered_map", "set", "unordered_set",
                                                             "basic_string", "vector", "bitset"});
}

bool works_on_opaque_class(const FunctionDecl* function) {
    if (const auto* method = dyn_cast<CXXMethodDecl>(function)) return is_opaque_class(method->getParent());
    if (!is_from_library(function) || !is_in_standard_library(function)) return false;
    // An algorithm that takes any type at all is lowered, and meets the opaque class only through its members.
    const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
    if (!pattern || !pattern->getReturnType()->isDependentType())
        if (is_opaque(function->getReturnType())) return true;
    return llvm::any_of(function->parameters(), [&](const ParmVarDecl* parameter) {
        if (!is_opaque(parameter->getType())) return false;
        if (!pattern || function->isOverloadedOperator()) return true;
        const unsigned number = std::min(parameter->getFunctionScopeIndex(), pattern->getNumParams() - 1);
        const QualType written =
            pattern->getParamDecl(number)->getType().getNonPackExpansionType().getNonReferenceType();
        return !written->isPointerType() && !written->isTemplateTypeParmType() && !written->getAs<DependentNameType>();
    });
}

}  // namespace adjoin::front
