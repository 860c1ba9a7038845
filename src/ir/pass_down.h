#pragma once

#include <functional>
#include <map>

#include "ir/ir.h"

namespace adjoin::ir {

/// Hands a value of the entry to every function that has an operation which needs it, as one more parameter.
/// Returns the value as each of those functions sees it.
std::map<const Function*, Value*> pass_down(Module& module, Value* value, bool as_reference,
                                            const std::function<bool(const Op*)>& needs_it);

}  // namespace adjoin::ir
