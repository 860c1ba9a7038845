// Runs Clang over the user's files.
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/ASTUnit.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <optional>

#include "front/database.h"
#include "front/models_text.h"
#include "front/program.h"
#include "front/unwind.h"

namespace adjoin::front {
namespace {

using namespace clang;

constexpr const char* main_file = "adjoin-input.cpp";
constexpr const char* models_file = "/adjoin-models.hpp";

/// Keeps Clang's first error: later ones mostly follow from it.
class FirstError : public DiagnosticConsumer {
public:
    std::optional<ir::Error> error;

    void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
        if (level < DiagnosticsEngine::Error || error) return;
        llvm::SmallString<128> message;
        diagnostic.FormatDiagnostic(message);
        if (!diagnostic.hasSourceManager() || diagnostic.getLocation().isInvalid()) {
            error.emplace(ir::ErrorCode::Usage, "in the compiler flags: " + message.str().str());
            return;
        }
        const ir::Location where = locate(diagnostic.getSourceManager(), diagnostic.getLocation());
        if (where.file != main_file)
            error.emplace(ir::ErrorCode::Syntax, message.str().str(), where);
        else if (StringRef(where.text).contains(probe_name))
            error.emplace(ir::ErrorCode::UnknownFunction, "-f does not name one function: " + message.str().str());
        else
            error.emplace(ir::ErrorCode::Syntax, "at the end of the input: " + message.str().str());
    }
};

void check_readable(const std::string& path) {
    if (path.find_first_of("\"\n\r") != std::string::npos)
        throw ir::Error(ir::ErrorCode::Usage, "an #include cannot name '" + path + "': it has a quote or a line break");
    if (const auto opened = llvm::MemoryBuffer::getFile(path); !opened)
        throw ir::Error(ir::ErrorCode::MissingFile, "cannot read '" + path + "': " + opened.getError().message());
}

std::string main_text(const Request& request) {
    std::string text = "#include \"" + std::string(models_file) + "\"\n";
    for (const std::string& path : request.files) {
        check_readable(path);
        text += "#include \"" + path + "\"\n";
    }
    if (request.function.find('<') == std::string::npos) return text;
    const auto fits_a_name = [](char letter) {
        return isalnum(static_cast<unsigned char>(letter)) || StringRef("_:<>, *&()-").contains(letter);
    };
    if (!std::ranges::all_of(request.function, fits_a_name))
        throw ir::Error(ir::ErrorCode::UnknownFunction, "'" + request.function + "' is not the name of a function");
    return text + "auto " + probe_name + " = &" + request.function + ";\n";
}

void collect_globals(const DeclContext* scope, std::set<std::string>& names) {
    for (const Decl* declaration : scope->decls()) {
        if (const auto* named = dyn_cast<NamedDecl>(declaration);
            named && isa<VarDecl, TypeDecl, EnumConstantDecl>(named))
            names.insert(name_hint(named));
        if (isa<NamespaceDecl, LinkageSpecDecl, EnumDecl>(declaration))
            collect_globals(cast<DeclContext>(declaration), names);
    }
}

std::set<std::string> names_in_use(ASTUnit& unit) {
    std::set<std::string> names;
    for (const auto& macro : unit.getPreprocessor().macros()) names.insert(macro.first->getName().str());
    collect_globals(unit.getASTContext().getTranslationUnitDecl(), names);
    return names;
}

/// Libraries leave long names in capitals to macros, so only the others are a risk.
std::set<std::string> risky_macros(Preprocessor& preprocessor) {
    std::set<std::string> names;
    for (const auto& entry : preprocessor.macros()) {
        const MacroInfo* macro = preprocessor.getMacroInfo(entry.first);
        const StringRef name = entry.first->getName();
        if (!macro || macro->isBuiltinMacro() || name.starts_with("_") || (name.size() > 2 && name.upper() == name))
            continue;
        const SourceManager& sources = preprocessor.getSourceManager();
        if (!sources.isInSystemHeader(macro->getDefinitionLoc()) &&
            !sources.isWrittenInBuiltinFile(macro->getDefinitionLoc()))
            names.insert(name.str());
    }
    return names;
}

}  // namespace

struct Source::Parsed {
    Request request;
    /// Clang keeps a view of this text.
    std::string text;
    tooling::FileContentMappings virtual_files = {{models_file, models_text}};
    FirstError diagnostics;
    std::unique_ptr<ASTUnit> unit;
    const FunctionDecl* function = nullptr;
};

Source::Source(Request request) : parsed_(std::make_unique<Parsed>()) {
    Parsed& parsed = *parsed_;
    parsed.request = std::move(request);
    parsed.text = main_text(parsed.request);
    std::vector<std::string> flags = {"-std=c++17", "-resource-dir", ADJOIN_CLANG_RESOURCES};
    if (!parsed.request.build_folder.empty())
        llvm::append_range(flags, flags_from_database(parsed.request.build_folder, parsed.request.files.front()));
    flags.insert(flags.end(), parsed.request.compiler_flags.begin(), parsed.request.compiler_flags.end());
    flags.emplace_back("-w");
    parsed.unit = tooling::buildASTFromCodeWithArgs(
        parsed.text, flags, main_file, "clang++", std::make_shared<PCHContainerOperations>(),
        tooling::getClangStripDependencyFileAdjuster(), parsed.virtual_files, &parsed.diagnostics);
    if (parsed.diagnostics.error) throw ir::Error(*parsed.diagnostics.error);
    if (!parsed.unit) throw ir::Error(ir::ErrorCode::Usage, "Clang does not compile anything with these flags");
    parsed.function = find_function(parsed.unit->getASTContext(), parsed.request.function);
}

Source::~Source() = default;

void Source::lower(ir::Module& module) const {
    Program program(parsed_->unit->getSema(), module);
    module.entry = lower_signature(program, parsed_->function, parsed_->request.wrt);
    module.entry.taken_names = names_in_use(*parsed_->unit);
    module.entry.risky_macros = risky_macros(parsed_->unit->getPreprocessor());
    program.lower_pending();
    ir::prune_functions(module);
    unwind(module);
    ir::prune_functions(module);
}

}  // namespace adjoin::front
