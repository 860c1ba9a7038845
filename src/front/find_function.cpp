// Finds the function that -f names.
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/ASTUnit.h>
#include <llvm/ADT/MapVector.h>

#include <algorithm>

#include "front/linker.h"

namespace adjoin::front {
namespace {

using namespace clang;
using Functions = std::vector<const FunctionDecl*>;

/// Each function once, from the unit that defines it if there is one.
Functions collect(const std::vector<Unit>& units) {
    llvm::MapVector<std::string, const FunctionDecl*, std::map<std::string, unsigned>> found;
    for (const Unit& unit : units)
        for_each_declaration(unit.ast->getASTContext().getTranslationUnitDecl(), [&](const Decl* declaration) {
            const FunctionDecl* function = declaration->getAsFunction();
            if (!function || isa<CXXConstructorDecl, CXXDestructorDecl>(function)) return;
            // A template, or a static function, in a header is seen by each unit that includes it.
            const bool has_symbol = function->isExternallyVisible() && !function->isTemplated();
            const FunctionDecl*& known =
                found[has_symbol ? symbol_of(function)
                                 : place_of(function->getCanonicalDecl()) + function->getType().getAsString()];
            if (!known || (!known->isDefined() && function->isDefined())) known = function->getCanonicalDecl();
        });
    Functions all;
    for (const auto& entry : found) all.push_back(entry.second);
    return all;
}

/// The functions with exactly this name, or else those whose qualified name ends with it. A class names its operator().
Functions matching(const Functions& all, StringRef name) {
    const bool is_absolute = name.consume_front("::");
    Functions exact;
    Functions nested;
    for (const FunctionDecl* function : all) {
        const std::string qualified = qualified_name(function);
        for (const std::string& wanted : {name.str(), name.str() + "::operator()"}) {
            if (qualified == wanted)
                exact.push_back(function);
            else if (!is_absolute && StringRef(qualified).ends_with("::" + wanted))
                nested.push_back(function);
        }
    }
    return exact.empty() ? nested : exact;
}

[[noreturn]] void fail(ir::ErrorCode code, const std::string& message, const Functions& candidates) {
    ir::Error error(code, message);
    for (const FunctionDecl* function : candidates) {
        std::string parameters;
        for (const ParmVarDecl* parameter : function->parameters())
            parameters += (parameters.empty() ? "" : ", ") +
                          parameter->getType().getAsString(function->getASTContext().getPrintingPolicy());
        error.note(locate(function->getASTContext().getSourceManager(), function->getLocation()),
                   "candidate: " + qualified_name(function) + "(" + parameters + ")");
    }
    throw ir::Error(error);
}

const FunctionDecl* probed_function(const std::vector<Unit>& units, const std::string& name) {
    for (const Unit& unit : units) {
        ASTContext& context = unit.ast->getASTContext();
        const auto* probe =
            context.getTranslationUnitDecl()->lookup(&context.Idents.get(probe_name)).find_first<VarDecl>();
        const Expr* value = probe && !unit.probe_error ? probe->getInit() : nullptr;
        const auto* address = value ? dyn_cast<UnaryOperator>(value->IgnoreParenImpCasts()) : nullptr;
        if (const auto* function =
                address ? dyn_cast_or_null<FunctionDecl>(address->getSubExpr()->getReferencedDeclOfCallee()) : nullptr)
            return function;
    }
    if (const std::optional<ir::Error>& error = units.front().probe_error) throw ir::Error(*error);
    fail(ir::ErrorCode::UnknownFunction, "'" + name + "' is not a function", {});
}

}  // namespace

std::string identity_of(const FunctionDecl* function) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    const PrintingPolicy policy = policy_of(function->getASTContext());
    function->getNameForDiagnostic(stream, policy, true);
    // C and C++ print a type in different ways, but in C a name is enough.
    return function->getASTContext().getLangOpts().CPlusPlus
               ? text + " " + function->getType().getCanonicalType().getAsString(policy)
               : text;
}

const FunctionDecl* function_with(const ASTContext& context, const std::string& identity) {
    const FunctionDecl* found = nullptr;
    const auto consider = [&](const FunctionDecl* function) {
        if (!found && StringRef(identity).contains(function->getNameAsString()) &&
            (identity == identity_of(function) || identity == qualified_name(function)))
            found = function;
    };
    const std::function<void(const Decl*)> visit = [&](const Decl* declaration) {
        if (const auto* function = dyn_cast<FunctionDecl>(declaration)) consider(function);
        if (const auto* generic = dyn_cast<FunctionTemplateDecl>(declaration))
            llvm::for_each(generic->specializations(), consider);
        if (const auto* generic = dyn_cast<ClassTemplateDecl>(declaration))
            for (const CXXRecordDecl* instance : generic->specializations()) for_each_declaration(instance, visit);
    };
    for_each_declaration(context.getTranslationUnitDecl(), visit);
    return found;
}

const FunctionDecl* find_function(const std::vector<Unit>& units, const std::string& name) {
    if (name.find('<') != std::string::npos) return probed_function(units, name);
    Functions all = collect(units);
    const Functions found = matching(all, name);
    if (found.size() > 1) fail(ir::ErrorCode::AmbiguousFunction, "'" + name + "' names more than one function", found);
    if (found.empty()) {
        constexpr std::size_t most = 5;
        std::ranges::sort(all, {}, [&](const FunctionDecl* function) {
            return std::pair(StringRef(function->getNameAsString()).edit_distance(name), function->getLocation());
        });
        all.resize(std::min(all.size(), most));
        fail(ir::ErrorCode::UnknownFunction, "no function is named '" + name + "'", all);
    }
    if (found.front()->isTemplated())
        fail(ir::ErrorCode::AmbiguousFunction,
             "'" + name + "' is a template: give its arguments, as in -f '" + name + "<double>'", found);
    return found.front();
}

}  // namespace adjoin::front
