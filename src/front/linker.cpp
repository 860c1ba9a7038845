#include "front/linker.h"

#include <clang/AST/Mangle.h>
#include <clang/Frontend/ASTUnit.h>

#include "front/constants.h"
#include "front/library.h"
#include "front/lowering.h"

namespace adjoin::front {

using namespace clang;

std::string symbol_of(const NamedDecl* declaration) {
    if (declaration->isExternallyVisible() && !declaration->isTemplated() && is_separate(declaration->getASTContext()))
        return ASTNameGenerator(declaration->getASTContext()).getName(declaration);
    std::string address;
    llvm::raw_string_ostream(address) << declaration->getCanonicalDecl();
    return address;
}

std::string static_key(const VarDecl* variable) {
    const SourceManager& sources = variable->getASTContext().getSourceManager();
    const bool is_shared = variable->isExternallyVisible() && is_separate(variable->getASTContext());
    return variable->getNameAsString() + " " +
           (is_shared ? symbol_of(variable)
                      : sources.getFilename(sources.getLocForStartOfFile(sources.getMainFileID())).str() + " " +
                            std::to_string(variable->getCanonicalDecl()->getID()));
}

std::string mangled_name(ASTContext& context, QualType type) {
    std::string name;
    llvm::raw_string_ostream stream(name);
    std::unique_ptr<MangleContext>(context.createMangleContext())->mangleCanonicalTypeName(type, stream);
    return name;
}

void for_each_declaration(const DeclContext* scope, const std::function<void(const Decl*)>& visit) {
    for (const Decl* declaration : scope->decls()) {
        if (declaration->isImplicit() || is_from_library(declaration)) continue;
        visit(declaration);
        if (isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(declaration))
            for_each_declaration(cast<DeclContext>(declaration), visit);
    }
}

Linker::Linker(const std::vector<Unit>& units, ir::Module& into) : module(into) {
    module.types.pointer_bits = static_cast<int>(
        units.front().ast->getASTContext().getTypeSize(units.front().ast->getASTContext().getSizeType()));
    for (const Unit& unit : units) programs_.emplace_back(unit.ast->getSema(), unit.excused, *this);
    for (const Program& program : programs_) rules.read(program.context);
    if (units.size() == 1) return;
    for (const Program& program : programs_)
        for_each_declaration(program.context.getTranslationUnitDecl(), [&](const Decl* declaration) {
            const auto* function = dyn_cast<FunctionDecl>(declaration);
            const auto* record = dyn_cast<RecordDecl>(declaration);
            if (declaration->isTemplated()) return;
            if (function && function->isExternallyVisible() && function->isThisDeclarationADefinition())
                functions_.emplace(symbol_of(function), function);
            if (!record || !record->isExternallyVisible() || !record->isThisDeclarationADefinition()) return;
            const auto [entry, is_new] =
                records_.emplace(mangled_name(program.context, program.context.getRecordType(record)), record);
            if (!is_new && entry->second && place_of(entry->second) != place_of(record)) entry->second = nullptr;
        });
}

Program& Linker::owner(const Decl* declaration) {
    return *llvm::find_if(programs_,
                          [&](const Program& program) { return &program.context == &declaration->getASTContext(); });
}

const FunctionDecl* Linker::find_definition(const FunctionDecl* declaration) const {
    if (functions_.empty()) return nullptr;
    const auto found = functions_.find(symbol_of(declaration));
    return found == functions_.end() ? nullptr : found->second;
}

const RecordDecl* Linker::find_definition(const RecordDecl* declaration) const {
    if (records_.empty()) return nullptr;
    ASTContext& context = declaration->getASTContext();
    const auto found = records_.find(mangled_name(context, context.getRecordType(declaration)));
    return found == records_.end() ? nullptr : found->second;
}

void Linker::lower_all() {
    for (bool has_work = true; has_work;) {
        has_work = false;
        request_targets();
        for (Program& program : programs_) has_work = program.lower_pending() || has_work;
    }
    for (const Dispatcher& each : dispatchers)
        FunctionLowering(each.method ? owner(each.method) : programs_.front(), nullptr, each.function)
            .run_dispatcher(each);
    std::vector<Constant> constants;
    for (Program& program : programs_) {
        llvm::append_range(constants, program.constants);
        for (const VarDecl* variable : program.workspaces) check_workspace(program, variable);
    }
    initialize_constants(module, constants);
}

}  // namespace adjoin::front
