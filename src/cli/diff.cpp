// adjoin diff: writes derivatives as a C++ header.
#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

#include <deque>
#include <filesystem>
#include <iostream>

#include "cli/options.h"
#include "cli/pipeline.h"
#include "emit/emit.h"

namespace adjoin::cli {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
    std::error_code error;
    const fs::path result = fs::weakly_canonical(fs::absolute(path), error);
    return error ? fs::absolute(path) : result;
}

/// The inputs as the output includes them: relative to itself, so that a project can move as a whole.
Words includes_for(const Words& files, const std::string& output) {
    if (output.empty()) return files;
    Words includes;
    for (const std::string& file : files) {
        std::error_code error;
        if (fs::equivalent(file, output, error))
            throw ir::Error(ir::ErrorCode::Usage, "the output '" + output + "' is also an input");
        const fs::path source = resolved(fs::absolute(file).parent_path()) / fs::path(file).filename();
        const std::string path = source.lexically_relative(resolved(fs::absolute(output).parent_path())).string();
        if (path.find_first_of("\"\n\r") != std::string::npos)
            throw ir::Error(ir::ErrorCode::Usage,
                            "an #include cannot name '" + path + "': it has a quote or a line break");
        includes.push_back(path);
    }
    return includes;
}

/// Writes to a temporary file and renames it, so that a failure leaves the old output whole.
void write_file(const std::string& path, const std::string& text) {
    const auto fail = [&](const std::string& reason) {
        throw ir::Error(ir::ErrorCode::CannotWrite, "cannot write '" + path + "': " + reason);
    };
    std::error_code error;
    if (fs::exists(path, error) && !fs::is_regular_file(path, error) && path != "/dev/null")
        fail("it is not a regular file");
    llvm::Error failure = llvm::writeToOutput(resolved(path).string(), [&](llvm::raw_ostream& stream) {
        stream << text;
        return llvm::Error::success();
    });
    if (failure) fail(llvm::errorToErrorCode(std::move(failure)).message());
}

}  // namespace

void run_diff(const Words& words) {
    const Options options = parse_options(words, "-o");
    const std::string output = options.own == "-" ? "" : options.own;
    const Words includes = includes_for(options.request.files, output);
    const front::Source source(options.request);
    std::deque<ir::Module> modules;
    std::vector<const ir::Module*> finished;
    for (const autodiff::Derivative kind : options.derivatives) {
        run_pipeline(source, {kind, options.strict_fp}, pass_names().back(), modules.emplace_back());
        finished.push_back(&modules.back());
    }
    const std::string text = emit::header(finished, includes);
    if (output.empty())
        std::cout << text;
    else
        write_file(output, text);
}

}  // namespace adjoin::cli
