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
};

/// Parsed sources and the function chosen in them. Both members throw ir::Error.
class Source {
public:
    explicit Source(Request request);
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;
    ~Source();

    /// Lowers the function, and all that it reaches, into an empty module.
    void lower(ir::Module& module) const;

private:
    struct Parsed;
    std::unique_ptr<Parsed> parsed_;
};

}  // namespace adjoin::front
