#pragma once

#include "ir/builder.h"

namespace adjoin::front {

/// The address of the runtime's adjoin::Exceptions, as an operand that tells the analyses what a handler can read.
ir::Value* held_exceptions(const ir::Builder& builder);

/// Replaces every `finally` with plain control flow. See Note [Exceptions are flags].
void unwind(ir::Module& module);

}  // namespace adjoin::front
