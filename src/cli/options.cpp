#include "cli/options.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

#include "cli/output.h"

namespace adjoin::cli {
namespace {

[[noreturn]] void misused(const std::string& problem) {
    throw ir::Error(ir::ErrorCode::Usage, problem + "; see adjoin --help");
}

void add_list(Words& list, const std::string& option, const std::string& value) {
    llvm::SmallVector<llvm::StringRef> items;
    llvm::StringRef(value).split(items, ',');
    for (const llvm::StringRef item : items) {
        if (item.trim().empty()) misused("'" + option + "' has an empty item");
        if (std::ranges::find(list, item.trim()) == list.end()) list.push_back(item.trim().str());
    }
}

Words lines_of(const std::string& text) {
    llvm::SmallVector<llvm::StringRef> lines;
    llvm::StringRef(text).split(lines, '\n');
    Words words;
    for (const llvm::StringRef line : lines)
        if (!line.trim().empty()) words.push_back(line.trim().str());
    return words;
}

autodiff::Derivative derivative_named(const std::string& name) {
    if (name != "grad" && name != "vjp") misused("--emit takes grad and vjp, not '" + name + "'");
    return name == "grad" ? autodiff::Derivative::Grad : autodiff::Derivative::Vjp;
}

}  // namespace

Options parse_options(const Words& words, const Words& own_options) {
    Options options;
    front::Request& request = options.request;
    Words emitted;
    auto word = words.begin();
    for (; word != words.end() && *word != "--"; ++word) {
        if (!word->starts_with('-')) {
            request.files.push_back(*word);
            continue;
        }
        if (*word == "--strict-fp" || (*word == "--check" && std::ranges::count(own_options, *word) > 0)) {
            (*word == "--check" ? options.only_checks : options.strict_fp) = true;
            continue;
        }
        const std::size_t equals = word->starts_with("--") ? word->find('=') : std::string::npos;
        const std::string option = word->substr(0, equals);
        if (option != "-f" && option != "-p" && option != "--wrt" && option != "--emit" && option != "--flags-file" &&
            (option == "--check" || std::ranges::count(own_options, option) == 0))
            misused("unknown option '" + option + "'");
        if (equals == std::string::npos && ++word == words.end()) misused("'" + option + "' needs a value");
        const std::string value = equals == std::string::npos ? *word : word->substr(equals + 1);
        if (value.empty()) misused("'" + option + "' needs a value");
        if (option == "--wrt" || option == "--emit") {
            add_list(option == "--wrt" ? request.wrt : emitted, option, value);
            continue;
        }
        std::string& single = option == "-f"   ? request.function
                              : option == "-p" ? request.build_folder
                                               : options.own[option];
        if (!single.empty()) misused("'" + option + "' is given twice");
        single = value;
    }
    if (const std::string& path = options.own["--flags-file"]; !path.empty())
        request.compiler_flags = lines_of(read_file(path));
    if (word != words.end()) request.compiler_flags.insert(request.compiler_flags.end(), word + 1, words.end());
    if (request.files.empty()) misused("no input file");
    if (request.function.empty()) misused("no function: name one with -f");
    if (request.wrt.empty()) misused("no parameters to differentiate by: name them with --wrt");
    if (emitted.empty()) emitted = {"grad"};
    std::ranges::transform(emitted, std::back_inserter(options.derivatives), derivative_named);
    return options;
}

}  // namespace adjoin::cli
