#pragma once

#include "emit/declarations.h"

namespace adjoin::emit {

struct FunctionText {
    /// Without `inline`.
    std::string signature;
    /// From the opening brace to the closing one.
    std::string body;
};

FunctionText write_function(const ir::Function& function, Declarations& declarations);

}  // namespace adjoin::emit
