// Note [Nesting]
// A generated function names its origin. The front end does not read its text: it lowers a stand-in that calls the
// origin. Here that stand-in becomes the entry for a while, is differentiated as plainly as can be, and gets the
// outcome for its body. Each level is thus a transform of its own on ordinary IR, and levels cannot be confused.
#pragma once

#include <functional>

#include "autodiff/passes.h"

namespace adjoin::cli {

/// `derive` runs the passes that follow lowering. Throws ir::Error.
void derive_nested(ir::Module& module, const std::function<void(const autodiff::Goal&)>& derive);

}  // namespace adjoin::cli
