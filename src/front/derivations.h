// Calls of generated functions in the source. See Note [Nesting].
#pragma once

#include "front/program.h"

namespace adjoin::front {

/// Whether Adjoin has written the function, and has said from what.
bool is_generated(const clang::FunctionDecl* function);

/// Gives a generated function a body that calls its origin, and notes it in the module. Throws ir::Error.
void lower_stand_in(Program& program, const clang::FunctionDecl* generated, ir::Function* stand_in);

}  // namespace adjoin::front
