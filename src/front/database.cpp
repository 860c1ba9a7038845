#include "front/database.h"

#include <clang/Tooling/CompilationDatabase.h>
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>

#include "ir/diagnostic.h"

namespace adjoin::front {

std::vector<std::string> flags_from_database(const std::string& folder, const std::string& file) {
    using namespace clang::tooling;
    namespace fs = std::filesystem;
    const std::string path = (fs::path(folder) / "compile_commands.json").string();
    std::string problem = "it has no commands";
    std::unique_ptr<CompilationDatabase> database =
        JSONCompilationDatabase::loadFromFile(path, problem, JSONCommandLineSyntax::AutoDetect);
    std::vector<CompileCommand> commands;
    if (database)
        commands = inferMissingCompileCommands(expandResponseFiles(std::move(database), llvm::vfs::getRealFileSystem()))
                       ->getCompileCommands(fs::absolute(file).lexically_normal().string());
    if (commands.empty()) throw ir::Error(ir::ErrorCode::MissingFile, "cannot read '" + path + "': " + problem);

    // Other flags may be meant for another compiler, and do not change what the source means.
    std::vector<std::string> flags;
    const std::vector<std::string>& words = commands.front().CommandLine;
    for (std::size_t i = 1; i < words.size(); ++i) {
        llvm::StringRef word = words[i];
        if (word.starts_with("-std=")) flags.push_back(word.str());
        for (const llvm::StringRef option : {"-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "-include"}) {
            if (!word.consume_front(option) || word.starts_with("-pch")) continue;
            const std::string value = word.empty() && i + 1 < words.size() ? words[++i] : word.str();
            const fs::path located = fs::path(commands.front().Directory) / value;
            std::error_code error;
            const bool is_path =
                option != "-D" && option != "-U" && (option != "-include" || fs::exists(located, error));
            flags.insert(flags.end(), {option.str(), is_path ? located.string() : value});
            break;
        }
    }
    return flags;
}

}  // namespace adjoin::front
