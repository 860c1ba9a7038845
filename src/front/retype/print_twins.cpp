// Chooses the declarations to copy, and prints them in a namespace that mirrors the user's.
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "front/library.h"
#include "front/program.h"
#include "front/retype/copy.h"

namespace adjoin::front::retype {

using namespace clang;

namespace {

using Path = std::vector<std::string>;

Path path_of(const Decl* declaration) {
    Path path;
    for (const DeclContext* scope = declaration->getLexicalDeclContext(); scope; scope = scope->getLexicalParent())
        if (const auto* space = dyn_cast<NamespaceDecl>(scope);
            space && !space->isAnonymousNamespace() && !space->isInline())
            path.insert(path.begin(), space->getName().str());
    return path;
}

class Chooser {
public:
    explicit Chooser(const Copy& copy) : copy_(copy) {
        for (const Decl* declaration : copy.needed)
            if (!is_from_library(declaration) && copy.twins.has_twin(declaration))
                entities_.insert(entity_of(declaration));
    }

    void choose(const DeclContext* scope, std::vector<Decl*>& chosen) const {
        for (Decl* declaration : scope->decls()) {
            if (declaration->isImplicit() ||
                !copy_.tokens.at(declaration->getLocation().isValid() ? declaration->getBeginLoc() : SourceLocation()))
                continue;
            if (isa<NamespaceDecl, LinkageSpecDecl>(declaration))
                choose(cast<DeclContext>(declaration), chosen);
            else if (is_wanted(declaration))
                chosen.push_back(declaration);
        }
    }

private:
    bool has_twins_in(const NamespaceDecl* space) const {
        return llvm::any_of(entities_, [&](const Decl* entity) { return space->Encloses(entity->getDeclContext()); });
    }

    bool is_wanted(const Decl* declaration) const {
        if (const auto* directive = dyn_cast<UsingDirectiveDecl>(declaration))
            return has_twins_in(directive->getNominatedNamespace()) || !copy_.twins.is_visible(directive);
        if (const auto* alias = dyn_cast<NamespaceAliasDecl>(declaration))
            return has_twins_in(alias->getNamespace()) || !copy_.twins.is_visible(alias);
        if (const auto* names = dyn_cast<UsingDecl>(declaration))
            return llvm::any_of(names->shadows(), [&](const UsingShadowDecl* shadow) {
                return entities_.contains(entity_of(shadow->getTargetDecl())) ||
                       (is_from_library(shadow->getTargetDecl()) && !copy_.twins.is_visible(names));
            });
        if (isa<ConceptDecl>(declaration)) return true;
        if (!isa<NamedDecl>(declaration) || !entities_.contains(entity_of(declaration))) return false;
        if (const auto* record = dyn_cast<ClassTemplateSpecializationDecl>(declaration))
            return record->isExplicitSpecialization();
        if (const auto* variable = dyn_cast<VarTemplateSpecializationDecl>(declaration))
            return variable->isExplicitSpecialization();
        if (const FunctionDecl* function = declaration->getAsFunction();
            function && !isa<CXXDeductionGuideDecl>(function))
            return copy_.needed_patterns.contains(function->getCanonicalDecl()) ||
                   (isa<FunctionTemplateDecl>(declaration) && !function->isCXXClassMember() &&
                    !function->doesThisDeclarationHaveABody());
        const auto* variable = dyn_cast<VarDecl>(declaration);
        return !variable || (is_constant(variable) && copy_.needed_patterns.contains(variable->getCanonicalDecl()) &&
                             (!variable->isStaticDataMember() || variable->hasInit() ||
                              !variable->getCanonicalDecl()->isConstexpr()));
    }

    const Copy& copy_;
    std::set<const Decl*> entities_;
};

/// Closes and opens namespaces to get from one path to another.
std::string move_to(Path& current, const Path& wanted) {
    std::string text;
    while (current.size() > wanted.size() || !std::equal(current.begin(), current.end(), wanted.begin())) {
        text += "}  // namespace " + current.back() + "\n\n";
        current.pop_back();
    }
    while (current.size() < wanted.size()) {
        current.push_back(wanted[current.size()]);
        text += "namespace " + current.back() + " {\nusing namespace ::" + llvm::join(current, "::") + ";\n\n";
    }
    return text;
}

}  // namespace

std::vector<Decl*> copied_declarations(const Copy& copy) {
    std::vector<Decl*> chosen;
    Chooser(copy).choose(copy.context.getTranslationUnitDecl(), chosen);
    return chosen;
}

void for_each_definition(const Copy& copy, llvm::function_ref<void(Decl*)> visit) {
    for (const Decl* declaration : copy.needed) {
        if (is_from_library(declaration) || !copy.twins.has_twin(declaration) ||
            declaration->getParentFunctionOrMethod())
            continue;
        const Decl* definition = nullptr;
        if (const auto* function = dyn_cast<FunctionDecl>(declaration); function && !function->isDefaulted())
            definition = function->getDefinition();
        if (const auto* record = dyn_cast<CXXRecordDecl>(declaration); record && !record->isLambda())
            definition = record->getDefinition();
        if (const auto* variable = dyn_cast<VarDecl>(declaration); variable && is_constant(variable))
            for (VarDecl* each : variable->redecls()) visit(each);
        if (definition && !definition->getDeclContext()->isDependentContext() && !definition->isTemplated())
            visit(const_cast<Decl*>(definition));
    }
}

std::string print_twins(Copy& copy) {
    struct Piece {
        const Decl* declaration;
        Span span;
    };
    std::vector<Piece> pieces;
    for (const Decl* declaration : copied_declarations(copy)) {
        const auto span = copy.tokens.of(declaration->getSourceRange());
        if (!span) continue;
        if (declaration->isInStdNamespace()) copy.refuse(declaration->getLocation(), "a declaration in namespace std");
        // One statement can declare a class and its typedef, or several constants.
        if (pieces.empty() || span->first > pieces.back().span.last) pieces.push_back({declaration, *span});
        pieces.back().span = {std::min(pieces.back().span.first, span->first),
                              std::max(pieces.back().span.last, span->last)};
    }
    std::string text = "namespace {\nnamespace " + copy.space + " {\n\nnamespace " + copy.runtime +
                       " = ::" + copy.runtime_space() + ";\n";
    for (const auto& [kind, name] : {std::pair(BuiltinType::Float, "Float"),
                                     {BuiltinType::Double, "Double"},
                                     {BuiltinType::LongDouble, "LongDouble"}})
        text += "using " + copy.numbers.at(kind) + " = " + copy.helper(name) + ";\n";
    text += "\n";
    Path current;
    for (const auto& [declaration, span] : pieces) {
        const ir::Location where = locate(copy.context.getSourceManager(), declaration->getLocation());
        std::string file = llvm::sys::path::filename(where.file).str();
        std::ranges::replace_if(
            file, [](char letter) { return !isAlphanumeric(letter) && letter != '.' && letter != '-'; }, '_');
        const FunctionDecl* function = declaration->getAsFunction();
        const bool has_body = function && copy.tokens[span.last].is(tok::r_brace);
        text += move_to(current, path_of(declaration)) + "// " + file + ":" + std::to_string(where.line) + "\n" +
                copy.tokens.print(span) + (has_body ? "" : ";") + "\n\n";
    }
    return text + move_to(current, {}) + "}  // namespace " + copy.space + "\n}  // namespace\n\n";
}

}  // namespace adjoin::front::retype
