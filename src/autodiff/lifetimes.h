#pragma once

#include "ir/ir.h"

namespace adjoin::autodiff {

/// Makes memory that `scope` allocates once live until `scope` ends, so that a reverse sweep at its end
/// can read it again. The scope is the entry's body or the body of a loop with independent iterations.
void extend_lifetimes(ir::Module& module, ir::Block* scope);

}  // namespace adjoin::autodiff
