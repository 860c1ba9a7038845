// Note [Constants that cannot be named]
// Generated code cannot name a function's static variable, or one that a separate source keeps to itself. If the
// variable never changes, and its initialiser does nothing else, the entry makes its own copy in each call.
#pragma once

#include "front/program.h"

namespace adjoin::front {

/// Whether no code can change the variable, or what it points to, once it is initialised.
bool never_changes(const clang::VarDecl* variable);

/// A source's own variable that does change can be a workspace, if only the differentiated code uses it.
void check_workspace(Program& program, const clang::VarDecl* variable);

/// Has the entry run the initialisers. Where that would not give the same value, a use of the constant is refused.
void initialize_constants(ir::Module& module, const std::vector<Constant>& constants);

}  // namespace adjoin::front
