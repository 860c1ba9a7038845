// How generated code names a type or a declaration, and its twin.
#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringExtras.h>

#include "front/library.h"
#include "front/naming.h"
#include "front/retype/copy.h"

namespace adjoin::front::retype {

using namespace clang;

namespace {

class Speller {
public:
    Speller(const Copy& copy, bool is_twin) : copy_(copy), is_twin_(is_twin) {}

    /// `inner` is the declarator so far.
    std::string type(QualType given, const std::string& inner = "") const {
        const QualType canonical = given.getCanonicalType();
        if (const ConstantArrayType* array = copy_.context.getAsConstantArrayType(canonical))
            return type(array->getElementType(), grouped(inner) + "[" + std::to_string(array->getZExtSize()) + "]");
        const std::string qualifier = canonical.isConstQualified() ? "const " : "";
        if (is_twin_ && copy_.is_fat(canonical))
            return qualifier + "::adjoin::retyped::Pointer<" + type(canonical->getPointeeType()) + ">" + inner;
        if (canonical->isPointerType() || canonical->isReferenceType())
            return type(canonical->getPointeeType(), (canonical->isPointerType()           ? "*"
                                                      : canonical->isLValueReferenceType() ? "&"
                                                                                           : "&&") +
                                                         std::string(qualifier.empty() ? "" : " const") + inner);
        if (const auto* function = canonical->getAs<FunctionProtoType>()) {
            std::vector<std::string> parameters;
            for (const QualType parameter : function->param_types()) parameters.push_back(type(parameter));
            return type(function->getReturnType(), grouped(inner) + "(" + llvm::join(parameters, ", ") + ")");
        }
        if (const TagDecl* tag = canonical->getAsTagDecl();
            tag && (copy_.is_retyped(canonical) || !is_from_library(tag)))
            return qualifier + name(tag) + inner;
        if (is_twin_ && canonical->isRealFloatingType()) {
            const auto number = copy_.numbers.find(canonical->castAs<BuiltinType>()->getKind());
            if (number != copy_.numbers.end()) return qualifier + "::" + copy_.space + "::" + number->second + inner;
        }
        return with_suffixes(canonical.getAsString(policy_of(copy_.context))) + inner;
    }

    std::string name(const NamedDecl* declaration) const {
        const DeclContext* scope = declaration->getDeclContext();
        std::string path;
        for (; isa<NamespaceDecl, LinkageSpecDecl>(scope); scope = scope->getParent())
            if (const auto* space = dyn_cast<NamespaceDecl>(scope);
                space && !space->isAnonymousNamespace() && !space->isInline())
                path.insert(0, space->getName().str() + "::");
        if (const auto* outer = dyn_cast<TagDecl>(scope))
            path = name(outer) + "::";
        else if (!scope->isTranslationUnit())
            path = "";
        else if (!is_from_library(declaration))
            path.insert(0, is_twin_ && copy_.twins.has_twin(declaration) ? "::" + copy_.space + "::" : "::");
        const auto* tag = dyn_cast<TagDecl>(declaration);
        const auto* holder =
            tag && !tag->hasNameForLinkage() ? dyn_cast_or_null<DeclaratorDecl>(tag->getNextDeclInContext()) : nullptr;
        if (holder && !(is_twin_ && copy_.twins.has_twin(tag)))
            return "std::remove_cv_t<std::remove_all_extents_t<decltype(" + name(holder) + ")>>";
        path += tag ? class_name(tag) : declaration->getNameAsString();
        if (const auto* record = dyn_cast<ClassTemplateSpecializationDecl>(declaration))
            path += "<" + arguments(record->getTemplateArgs().asArray()) + ">";
        return path;
    }

    std::string arguments(ArrayRef<TemplateArgument> all) const {
        while (!all.empty() && all.back().getIsDefaulted() && all.back().getKind() == TemplateArgument::Type &&
               all.back().getAsType()->isRecordType() && is_from_library(all.back().getAsType()->getAsTagDecl()))
            all = all.drop_back();
        std::vector<std::string> words;
        for (const TemplateArgument& argument : all) {
            std::string word;
            llvm::raw_string_ostream stream(word);
            if (argument.getKind() == TemplateArgument::Type)
                word = type(argument.getAsType());
            else if (argument.getKind() == TemplateArgument::Pack)
                word = arguments(argument.pack_elements());
            else
                argument.print(policy_of(copy_.context), stream, true);
            if (!word.empty()) words.push_back(word);
        }
        return llvm::join(words, ", ");
    }

private:
    static std::string grouped(const std::string& inner) {
        return inner.empty() || inner.starts_with('[') ? inner : "(" + inner + ")";
    }

    const Copy& copy_;
    bool is_twin_;
};

std::string with_arguments(const Speller& speller, const NamedDecl* declaration) {
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    const TemplateArgumentList* list = function ? function->getTemplateSpecializationArgs() : nullptr;
    return speller.name(declaration) + (list ? "<" + speller.arguments(list->asArray()) + ">" : "");
}

}  // namespace

std::string class_name(const TagDecl* tag) {
    if (const TypedefNameDecl* alias = tag->getTypedefNameForAnonDecl()) return alias->getNameAsString();
    const auto* holder = dyn_cast_or_null<DeclaratorDecl>(tag->getNextDeclInContext());
    return tag->getIdentifier() || !holder ? tag->getNameAsString() : "adjoin_type_of_" + holder->getNameAsString();
}

std::string Copy::twin_spelling(QualType type) const { return Speller(*this, true).type(type); }
std::string Copy::original_spelling(QualType type) const { return Speller(*this, false).type(type); }
std::string Copy::twin_name(const NamedDecl* declaration) const {
    return with_arguments(Speller(*this, true), declaration);
}
std::string Copy::original_name(const NamedDecl* declaration) const {
    return with_arguments(Speller(*this, false), declaration);
}

}  // namespace adjoin::front::retype
