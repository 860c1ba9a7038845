// Finds operands whose order C++ leaves open although it matters. Adjoin takes them from left to right, and the
// user's compiler may not.
#pragma once

#include <clang/AST/ExprCXX.h>

#include <map>
#include <set>
#include <vector>

#include "ir/diagnostic.h"

namespace adjoin::front {

class Unsequenced {
public:
    explicit Unsequenced(std::vector<ir::Warning>& warnings) : warnings_(warnings) {}

    /// Warns about the function, and about the user's functions that it calls.
    void check(const clang::FunctionDecl* function) { summary(function); }

private:
    /// A variable, then fields and indices. An index that is not plain gets a step of its own, which matches no other.
    struct Place {
        const clang::NamedDecl* root = nullptr;
        std::vector<std::pair<const void*, std::int64_t>> steps;
        auto operator<=>(const Place&) const = default;
    };
    struct Touches {
        std::set<Place> written, read;
    };

    static Place place_of(const clang::Expr* expression);
    static Place pointee_of(const clang::Expr* pointer, std::pair<const void*, std::int64_t> index);
    const Touches& summary(const clang::FunctionDecl* function);
    Touches visit(const clang::Stmt* node);
    void add_call(const clang::FunctionDecl* callee, const clang::Expr* object,
                  llvm::ArrayRef<const clang::Expr*> arguments, Touches& total);
    void compare(const clang::Stmt* node, const Touches& first, const Touches& second);

    std::vector<ir::Warning>& warnings_;
    std::map<const clang::FunctionDecl*, Touches> summaries_;
    std::set<clang::SourceLocation> warned_;
};

}  // namespace adjoin::front
