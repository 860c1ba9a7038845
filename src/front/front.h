// The front end as the rest of Adjoin sees it: no Clang type appears here.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/ir.h"

namespace clang {
class ASTUnit;
class FunctionDecl;
}  // namespace clang

namespace adjoin::front {

struct Request {
    std::vector<std::string> files;
    std::string function;
    std::vector<std::string> wrt;
    /// The folder with compile_commands.json; empty if there is none.
    std::string build_folder;
    std::vector<std::string> compiler_flags;
    /// The header that will declare the derivatives, if they are to be compiled apart. See Note [Separate units].
    std::string declarations;
};

bool is_source_file(const std::string& path);

/// Parsed sources and the function chosen in them. All members throw ir::Error.
class Source {
public:
    explicit Source(Request request);

    /// The same sources, with the function that has this identity.
    Source choose(const std::string& identity, const std::vector<std::string>& wrt) const;
    /// What tells the function from all others, in any parse of the sources.
    std::string identity() const;

    /// Lowers the function, and all that it reaches, into an empty module. The callables in `passed_through`
    /// are treated as if they had no body.
    void lower(ir::Module& module, const std::vector<const void*>& passed_through) const;
    /// Gives an empty module the function's signature and surroundings, without its body.
    void describe(ir::Module& module) const;
    /// The absolute path of every file that was parsed.
    std::vector<std::string> files_read() const;
    /// Clang's first error in generated code, parsed as if it stood at `path`.
    std::optional<ir::Error> check_output(const std::string& text, const std::string& path,
                                          const std::string& runtime_folder) const;

private:
    struct Parsed;
    std::shared_ptr<Parsed> parsed_;
    const clang::FunctionDecl* function_ = nullptr;
    std::vector<std::string> wrt_;
};

}  // namespace adjoin::front
