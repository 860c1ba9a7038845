// Whether an expression may change what another one reads.
#pragma once

#include <clang/AST/ExprCXX.h>

#include <map>

namespace adjoin::front::retype {

class Writes {
public:
    /// It errs towards yes.
    bool may_write(const clang::Expr* expression) { return writes_outside(expression, nullptr); }

private:
    /// Writes to the locals of `function` do not count.
    bool writes_outside(const clang::Stmt* statement, const clang::FunctionDecl* function);
    bool call_writes(const clang::FunctionDecl* callee);

    std::map<const clang::FunctionDecl*, bool> known_;
};

}  // namespace adjoin::front::retype
