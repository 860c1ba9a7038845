#include "front/program.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

#include <algorithm>

#include "front/lowering.h"

namespace adjoin::front {
namespace {

using namespace clang;

/// A name for the function's copy in generated code.
std::string identifier_of(const FunctionDecl* function) {
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    const std::string owner = method ? method->getParent()->getName().ltrim('_').str() : "";
    if (isa<CXXConstructorDecl>(function)) return "construct_" + owner;
    if (isa<CXXDestructorDecl>(function)) return "destroy_" + owner;
    if (function->getIdentifier()) return function->getName().ltrim('_').str();
    return owner.empty() ? "apply" : "apply_" + owner;
}

std::string display_name(const FunctionDecl* function) {
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    if (method && method->getParent()->isLambda()) return "lambda";
    if (isa<CXXDestructorDecl>(function)) return "destructor of " + qualified_name(method->getParent());
    std::string name = qualified_name(function);
    StringRef model = name;
    if (!model.consume_front("adjoin_model::")) return name;
    const auto [owner, member] = model.split('_');
    if (owner == "std" || owner == "into" || member.starts_with("std_"))
        return "std::" + model.substr(model.rfind("std_") == StringRef::npos ? 5 : model.rfind("std_") + 4).str();
    return "std::" + (owner == "shared" ? "shared_ptr" : owner.str()) +
           (member.empty() || member == "construct" ? "" : "::" + member.str());
}

}  // namespace

ir::Location locate(const SourceManager& sources, SourceLocation where) {
    ir::Location location;
    where = sources.getExpansionLoc(where);
    if (where.isInvalid()) return location;
    const auto [file, offset] = sources.getDecomposedLoc(where);
    StringRef path = sources.getFilename(where);
    path.consume_front("./");
    location.file = path.str();
    location.line = sources.getLineNumber(file, offset);
    location.column = sources.getColumnNumber(file, offset);
    location.in_library = sources.isInSystemHeader(where);
    constexpr std::size_t longest = 500;
    const StringRef line = sources.getBufferData(file).substr(offset - (location.column - 1), longest);
    location.text = line.take_until([](char letter) { return letter == '\n' || letter == '\r'; }).str();
    return location;
}

NamespaceDecl* find_models(ASTContext& context) {
    return context.getTranslationUnitDecl()->lookup(&context.Idents.get("adjoin_model")).find_first<NamespaceDecl>();
}

Program::Program(Sema& semantics, ir::Module& into)
    : sema(semantics),
      context(semantics.getASTContext()),
      module(into),
      types(context, into.types),
      models_(find_models(context)) {}

const ir::Origin* Program::origin(SourceLocation where, const FunctionDecl* in) {
    const ir::Origin*& known = origins_[{where, in}];
    if (!known) {
        ir::Location location = locate(context.getSourceManager(), where.isValid() ? where : in->getLocation());
        location.function = display_name(in);
        location.in_destructor = isa<CXXDestructorDecl>(in) && !location.in_library;
        known = module.new_origin(std::move(location));
    }
    return known;
}

ir::Function* Program::function(const FunctionDecl* definition) {
    ir::Function*& lowered = functions_[definition];
    if (lowered) return lowered;
    lowered = module.add_function(identifier_of(definition), origin(definition->getLocation(), definition));
    pending_.push_back(definition);
    const auto add_address = [&](QualType type, const std::string& name) {
        module.add_argument(lowered->body, module.types.pointer(types.lower(type)), name)->is_reference = true;
    };
    const QualType result = definition->getReturnType();
    if (result->isRecordType())
        add_address(result, "result");
    else if (!result->isVoidType())
        lowered->result_types = {types.lower(result)};
    if (const auto* method = dyn_cast<CXXMethodDecl>(definition); method && method->isInstance())
        add_address(context.getRecordType(method->getParent()), "self");
    for (const ParmVarDecl* parameter : definition->parameters()) {
        if (parameter->getType()->isRecordType() ||
            (parameter->getType()->isReferenceType() && !parameter->getType()->isFunctionReferenceType()))
            add_address(parameter->getType().getNonReferenceType(), name_hint(parameter));
        else
            module.add_argument(lowered->body, types.lower(parameter->getType()), name_hint(parameter));
    }
    return lowered;
}

void Program::request_constant(const VarDecl* variable, const FunctionDecl* user) {
    if (std::ranges::find(constants_, variable, &Constant::variable) != constants_.end()) return;
    constants_.push_back(
        {variable, user,
         module.add_function("initialize_" + name_hint(variable), origin(variable->getLocation(), user))});
}

void Program::initialize_constants() {
    // One constant may be made from an earlier one.
    std::ranges::sort(constants_, [&](const Constant& a, const Constant& b) {
        const SourceLocation first = a.variable->getLocation();
        const SourceLocation second = b.variable->getLocation();
        return first == second ? a.variable->getID() < b.variable->getID()
                               : context.getSourceManager().isBeforeInTranslationUnit(first, second);
    });
    ir::Block* body = module.entry.function->body;
    for (const Constant& constant : constants_)
        ir::Builder(module, body).emit(ir::Opcode::Call, {})->callee = constant.initializer;
    std::ranges::rotate(body->ops, body->ops.end() - static_cast<std::ptrdiff_t>(constants_.size()));
}

void Program::lower_pending() {
    for (std::size_t initialized = 0; !pending_.empty() || initialized < constants_.size();) {
        if (pending_.empty()) {
            const Constant constant = constants_[initialized++];
            FunctionLowering(*this, constant.user, constant.initializer).run_initializer(constant.variable);
        } else {
            FunctionLowering(*this, pending_.front(), functions_.at(pending_.front())).run();
            pending_.pop_front();
        }
        if (pending_.empty()) request_targets();
    }
    for (const Dispatcher& each : dispatchers_) FunctionLowering(*this, nullptr, each.function).run_dispatcher(each);
    initialize_constants();
}

const FunctionDecl* Program::definition(const FunctionDecl* declaration) {
    if (!declaration->isDefined() && declaration->isImplicitlyInstantiable()) {
        // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): instantiation completes the declaration.
        sema.InstantiateFunctionDefinition(declaration->getLocation(), const_cast<FunctionDecl*>(declaration), true);
        sema.PerformPendingInstantiations();
    }
    const FunctionDecl* found = nullptr;
    if (declaration->hasBody(found)) return found->isInvalidDecl() ? nullptr : found;
    return isa<CXXDestructorDecl>(declaration) && declaration->isDefaulted() ? declaration : nullptr;
}

bool Program::has_model(const std::string& name) const { return !models_->lookup(&context.Idents.get(name)).empty(); }

const Expr* Program::call_model(const std::string& name, llvm::ArrayRef<const Expr*> arguments, SourceLocation where) {
    LookupResult overloads(sema, &context.Idents.get(name), where, Sema::LookupOrdinaryName);
    if (!sema.LookupQualifiedName(overloads, models_)) return nullptr;
    const Sema::SFINAETrap trap(sema);
    const ExprResult callee = sema.BuildDeclarationNameExpr(CXXScopeSpec(), overloads, false);
    llvm::SmallVector<Expr*> passed;
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): Sema shares the expressions without changing them.
    for (const Expr* argument : arguments) passed.push_back(const_cast<Expr*>(argument));
    const ExprResult call = sema.BuildCallExpr(nullptr, callee.get(), where, passed, where);
    return call.isInvalid() || trap.hasErrorOccurred() || call.get()->containsErrors() ? nullptr : call.get();
}

}  // namespace adjoin::front
