// The steps of the front end, in order.
#include <clang/Frontend/ASTUnit.h>
#include <filesystem>

#include "front/linker.h"
#include "front/surroundings.h"
#include "front/unit.h"
#include "front/unwind.h"

namespace adjoin::front {

struct Source::Parsed {
    Request request;
    std::vector<Unit> units;
};

Source::Source(Request request) : parsed_(std::make_shared<Parsed>()), wrt_(request.wrt) {
    parsed_->request = std::move(request);
    parsed_->units = parse(parsed_->request);
    function_ = find_function(parsed_->units, parsed_->request.function);
}

Source Source::choose(const std::string& identity, const std::vector<std::string>& wrt) const {
    Source other = *this;
    other.function_ = function_with(function_->getASTContext(), identity);
    other.wrt_ = wrt;
    if (!other.function_) throw ir::Error(ir::ErrorCode::UnknownFunction, "no function is '" + identity + "'");
    return other;
}

std::string Source::identity() const { return identity_of(function_); }

void Source::describe(ir::Module& module) const {
    Linker linker(parsed_->units, module);
    module.entry = lower_signature(linker.owner(function_), function_, wrt_);
    module.entry.surroundings = describe_surroundings(parsed_->units, linker, function_);
}

void Source::lower(ir::Module& module, const std::vector<const void*>& passed_through) const {
    Linker linker(parsed_->units, module);
    linker.passed_through = passed_through;
    module.entry = lower_signature(linker.owner(function_), function_, wrt_);
    linker.lower_all();
    module.entry.surroundings = describe_surroundings(parsed_->units, linker, function_);
    ir::prune_functions(module);
    unwind(module);
    ir::prune_functions(module);
}

std::vector<std::string> Source::files_read() const {
    std::set<std::string> paths;
    for (const Unit& unit : parsed_->units) {
        const clang::SourceManager& sources = unit.ast->getSourceManager();
        for (const auto& entry : llvm::make_range(sources.fileinfo_begin(), sources.fileinfo_end())) {
            std::error_code error;
            const std::filesystem::path path = std::filesystem::absolute(entry.first.getName().str());
            if (!std::filesystem::exists(path, error) ||
                std::filesystem::equivalent(path, parsed_->request.declarations, error))
                continue;
            // Make and Ninja drop `..` without looking for links.
            const std::filesystem::path normal = path.lexically_normal();
            paths.insert((std::filesystem::equivalent(path, normal, error) ? normal : std::filesystem::canonical(path))
                             .string());
        }
    }
    return {paths.begin(), paths.end()};
}

std::optional<ir::Error> Source::check_output(const std::string& text, const std::string& path,
                                              const std::string& runtime_folder) const {
    std::vector<std::string> flags = {"-I", runtime_folder};
    bool is_recent = false;
    for (const Unit& unit : parsed_->units) {
        llvm::append_range(flags, unit.flags);
        is_recent = is_recent || unit.ast->getLangOpts().CPlusPlus20;
    }
    std::erase_if(flags, [&](llvm::StringRef flag) {
        return flag.starts_with("-std=") && (!is_recent || !flag.contains("++2"));
    });
    return first_error(text, path, flags);
}

}  // namespace adjoin::front
