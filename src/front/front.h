// The front end as the rest of Adjoin sees it: no Clang type appears here.
#pragma once

#include <memory>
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
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;
    ~Source();

    /// Lowers the function, and all that it reaches, into an empty module. The callables in `passed_through`
    /// are treated as if they had no body.
    void lower(ir::Module& module, const std::vector<const void*>& passed_through) const;
    /// The absolute path of every file that was parsed.
    std::vector<std::string> files_read() const;
    /// Parses what was generated apart from its sources, as if it stood at `path`.
    void check_output(const std::string& text, const std::string& path, const std::string& runtime_folder) const;

private:
    struct Parsed;
    std::unique_ptr<Parsed> parsed_;
};

}  // namespace adjoin::front
