#pragma once

#include "front/linker.h"

namespace adjoin::front {

/// What generated code has to know of the user's program, beyond its own IR.
ir::Surroundings describe_surroundings(const std::vector<Unit>& units, Linker& linker,
                                       const clang::FunctionDecl* entry);

}  // namespace adjoin::front
