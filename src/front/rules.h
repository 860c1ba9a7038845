// The rules and marks that a user gives through adjoin/rules.hpp. See Note [Rules] in the runtime.
#pragma once

#include <clang/AST/ASTContext.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace adjoin::front {

struct Rule {
    const clang::FunctionDecl* function = nullptr;
    /// The runtime's `Of<function>`.
    clang::QualType tag;
    /// A bit for each parameter that has a derivative.
    std::uint64_t mask = 0;
    /// It has no derivative, and gives nothing but a number. If its body is at hand, only that number is changed.
    bool marks_result = false;
    bool lacks_sizes = false;
};

class Rules {
public:
    /// Adds those of one unit. Throws ir::Error if one does not fit its function.
    void read(clang::ASTContext& context);
    /// Null if it has none.
    const Rule* of(const clang::FunctionDecl* function) const;

private:
    std::map<std::string, Rule> by_symbol_;
};

/// Throws unless the runtime can tell how long each pointer is.
void require_sizes(const Rule& rule);
/// A method's object is first.
std::vector<clang::QualType> parameter_types(const clang::FunctionDecl* function);
/// The function's address, as a template argument.
std::string address_text(const clang::FunctionDecl* function, const std::string& name);
/// Whether it is a function of this name in the runtime, such as "rules::detached".
bool is_in_runtime(const clang::FunctionDecl* function, llvm::StringRef name);

}  // namespace adjoin::front
