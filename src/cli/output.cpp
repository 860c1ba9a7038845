#include "cli/output.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <filesystem>

#include "ir/diagnostic.h"

namespace adjoin::cli {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
    std::error_code error;
    const fs::path result = fs::weakly_canonical(fs::absolute(path), error);
    return error ? fs::absolute(path) : result;
}

[[noreturn]] void fail(const std::string& path, const std::string& reason) {
    throw ir::Error(ir::ErrorCode::CannotWrite, "cannot write '" + path + "': " + reason);
}

void write_beside(const Output& output, std::string& temporary) {
    std::error_code error;
    if (fs::exists(output.path, error) && !fs::is_regular_file(output.path, error))
        fail(output.path, "it is not a regular file");
    int descriptor = -1;
    llvm::SmallString<128> made;
    // A `%` of the user's would be taken for a random digit, so the name is made within the folder.
    llvm::sys::fs::createUniquePath("adjoin-%%%%%%%%.tmp", made, false);
    const std::string path = (resolved(output.path).parent_path() / made.str().str()).string();
    error = llvm::sys::fs::openFileForWrite(path, descriptor, llvm::sys::fs::CD_CreateNew);
    if (error) fail(output.path, error.message());
    temporary = path;
    llvm::raw_fd_ostream stream(descriptor, true);
    stream << output.text;
    stream.close();
    error = stream.error();
    stream.clear_error();
    if (error) fail(output.path, error.message());
}

}  // namespace

std::string include_path(const std::string& file, const std::string& from) {
    if (from.empty()) return file;
    const fs::path source = resolved(fs::absolute(file).parent_path()) / fs::path(file).filename();
    std::string path = source.lexically_relative(resolved(fs::absolute(from).parent_path())).string();
    if (path.find_first_of("\"\n\r") != std::string::npos)
        throw ir::Error(ir::ErrorCode::Usage, "an #include cannot name '" + path + "': it has a quote or a line break");
    return path;
}

bool is_same_file(const std::string& first, const std::string& second) {
    std::error_code error;
    return !first.empty() && !second.empty() &&
           (fs::equivalent(first, second, error) || resolved(first) == resolved(second));
}

void check_folder(const std::string& path) {
    std::error_code error;
    if (!fs::is_directory(resolved(path).parent_path(), error)) fail(path, "its folder does not exist");
}

std::string read_file(const std::string& path) {
    const auto opened = llvm::MemoryBuffer::getFile(path);
    if (!opened)
        throw ir::Error(ir::ErrorCode::MissingFile, "cannot read '" + path + "': " + opened.getError().message());
    return (*opened)->getBuffer().str();
}

void check_files(const std::vector<Output>& outputs) {
    const std::string remedy = "; run the same command without --check";
    for (const Output& output : outputs) {
        if (std::error_code error; !fs::is_regular_file(output.path, error))
            throw ir::Error(ir::ErrorCode::Stale, "'" + output.path + "' is missing" + remedy);
        // Git may check a file out with other line ends.
        std::string found = read_file(output.path);
        std::string wanted = output.text;
        std::erase(found, '\r');
        std::erase(wanted, '\r');
        if (found == wanted) continue;
        ir::Location where;
        where.file = output.path;
        where.line =
            static_cast<unsigned>(std::count(found.begin(), std::ranges::mismatch(found, wanted).in1, '\n')) + 1;
        where.column = 1;
        throw ir::Error(ir::ErrorCode::Stale, "this is not what Adjoin would write now" + remedy, where);
    }
}

std::string dependency_rule(const std::string& target, const std::vector<std::string>& inputs) {
    const auto escaped = [](const std::string& path) {
        std::string text;
        for (const char letter : path) {
            if (letter == ' ' || letter == '#') text += '\\';
            text.append(letter == '$' ? 2 : 1, letter);
        }
        return text;
    };
    std::string rule = escaped(target) + ":";
    for (const std::string& input : inputs) rule += " \\\n  " + escaped(input);
    rule += "\n";
    return rule;
}

void write_files(const std::vector<Output>& outputs) {
    std::vector<std::string> temporaries(outputs.size());
    std::error_code error;
    const auto clean_up = llvm::make_scope_exit([&] {
        for (const std::string& path : temporaries) fs::remove(path, error);
    });
    for (std::size_t i = 0; i < outputs.size(); ++i)
        if (outputs[i].path != "/dev/null") write_beside(outputs[i], temporaries[i]);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (temporaries[i].empty()) continue;
        fs::rename(temporaries[i], resolved(outputs[i].path), error);
        if (error) fail(outputs[i].path, error.message());
    }
}

}  // namespace adjoin::cli
