// Finds the function that -f names.
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>

#include <algorithm>

#include "front/program.h"

namespace adjoin::front {
namespace {

using namespace clang;
using Functions = std::vector<const FunctionDecl*>;

void collect(const DeclContext* scope, llvm::SetVector<const FunctionDecl*>& found) {
    for (const Decl* declaration : scope->decls()) {
        const SourceManager& sources = declaration->getASTContext().getSourceManager();
        if (declaration->isImplicit() || sources.isInSystemHeader(declaration->getLocation())) continue;
        if (const FunctionDecl* function = declaration->getAsFunction()) {
            if (!isa<CXXConstructorDecl, CXXDestructorDecl>(function)) found.insert(function->getCanonicalDecl());
        } else if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(declaration)) {
            collect(cast<DeclContext>(declaration), found);
        }
    }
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

const FunctionDecl* probed_function(ASTContext& context, const std::string& name) {
    const auto* probe = context.getTranslationUnitDecl()->lookup(&context.Idents.get(probe_name)).find_first<VarDecl>();
    const auto* address = probe ? dyn_cast_or_null<UnaryOperator>(probe->getInit()->IgnoreParenImpCasts()) : nullptr;
    const auto* function =
        address ? dyn_cast_or_null<FunctionDecl>(address->getSubExpr()->getReferencedDeclOfCallee()) : nullptr;
    if (!function) fail(ir::ErrorCode::UnknownFunction, "'" + name + "' is not a function", {});
    return function;
}

}  // namespace

const FunctionDecl* find_function(ASTContext& context, const std::string& name) {
    if (name.find('<') != std::string::npos) return probed_function(context, name);
    llvm::SetVector<const FunctionDecl*> declared;
    collect(context.getTranslationUnitDecl(), declared);
    Functions all(declared.begin(), declared.end());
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
