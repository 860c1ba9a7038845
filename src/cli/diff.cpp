// adjoin diff: writes derivatives as C++.

#include <iostream>

#include "cli/installation.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/pipeline.h"
#include "emit/emit.h"

namespace adjoin::cli {
namespace {

/// The includes as the file at `path` writes them.
emit::Includes seen_from(const std::string& path, emit::Includes includes) {
    for (ir::Include& include : includes)
        if (!include.is_system) include.path = include_path(include.path, path);
    return includes;
}

void check_not_input(const std::string& output, const emit::Includes& inputs) {
    for (const ir::Include& input : inputs)
        if (!input.is_system && is_same_file(input.path, output))
            throw ir::Error(ir::ErrorCode::Usage, "the output '" + output + "' is also an input");
}

std::vector<Output> write_apart(const front::Source& source, const emit::Modules& modules, const std::string& header,
                                const std::string& body) {
    const ir::Surroundings& around = modules.front()->entry.surroundings;
    if (body.empty()) {
        const Output whole = {header, emit::header(modules, seen_from(header, around.includes))};
        source.check_output(whole.text, header.empty() ? "output.hpp" : header, runtime_folder());
        return {whole};
    }
    const auto split = around.includes.begin() + static_cast<std::ptrdiff_t>(around.includes_for_signature);
    const emit::Includes first(around.includes.begin(), split);
    emit::Includes rest(split, around.includes.end());
    // The header is not written yet, so it is checked as part of the source.
    source.check_output(
        emit::declarations(modules, seen_from(body, first)) + emit::definitions(modules, seen_from(body, rest)), body,
        runtime_folder());
    rest.insert(rest.begin(), ir::Include{.path = header, .macros = {}});
    return {{header, emit::declarations(modules, seen_from(header, first))},
            {body, emit::definitions(modules, seen_from(body, rest))}};
}

}  // namespace

void run_diff(const Words& words) {
    Options options = parse_options(words, {"-o", "--source", "--depfile", "--check"});
    const std::string header = options.own["-o"] == "-" ? "" : options.own["-o"];
    const std::string body = options.own["--source"];
    if (!body.empty() && (header.empty() || is_same_file(header, body)))
        throw ir::Error(ir::ErrorCode::Usage, "--source needs -o, with another file for the declarations");
    const std::string depfile = options.own["--depfile"];
    if (header.empty() && (options.only_checks || !depfile.empty()))
        throw ir::Error(ir::ErrorCode::Usage, "--check and --depfile need -o");
    if (is_same_file(depfile, header) || is_same_file(depfile, body))
        throw ir::Error(ir::ErrorCode::Usage, "--depfile needs a file of its own");
    emit::Includes inputs;
    for (const std::string& file : options.request.files) inputs.push_back({.path = file, .macros = {}});
    for (const std::string& output : {header, body, depfile}) {
        check_not_input(output, inputs);
        if (!output.empty() && !options.only_checks) check_folder(output);
    }

    options.request.declarations = body.empty() ? "" : header;
    const front::Source source(options.request);
    std::vector<std::unique_ptr<ir::Module>> storage;
    emit::Modules modules;
    for (const autodiff::Goal& goal : options.goals)
        modules.push_back(storage.emplace_back(run_pipeline(source, goal, pass_names().back())).get());
    std::vector<Output> outputs = modules.front()->entry.surroundings.is_separate
                                      ? write_apart(source, modules, header, body)
                                      : std::vector<Output>{{header, emit::header(modules, seen_from(header, inputs))}};
    std::set<std::string> shown;
    for (const ir::Module* module : modules)
        for (const ir::Warning& warning : module->warnings)
            if (shown.insert(warning.render()).second) std::cerr << warning.render();
    if (options.only_checks) return check_files(outputs);

    if (!depfile.empty()) outputs.push_back({depfile, dependency_rule(header, source.files_read())});
    if (header.empty())
        std::cout << outputs.front().text;
    else
        write_files(outputs);
}

}  // namespace adjoin::cli
