// A function `f(x, y, n, m, p)` with an empty body, for tests to build in.
#pragma once

#include <gtest/gtest.h>

#include "ir/builder.h"

namespace adjoin::ir {

struct IrFixture : testing::Test {
    Module module;
    const Type* real = module.types.floating("double", 64);
    const Type* integer = module.types.int_type();
    Function* function = module.add_function("f", nullptr);
    Builder builder{module, function->body};
    Value* x = module.add_argument(function->body, real, "x");
    Value* y = module.add_argument(function->body, real, "y");
    Value* n = module.add_argument(function->body, integer, "n");
    Value* m = module.add_argument(function->body, integer, "m");
    Value* p = module.add_argument(function->body, module.types.pointer(real), "p");

    Value* number(double value) { return module.real(real, value); }
    Value* count(int value) { return module.integer(integer, value); }
};

}  // namespace adjoin::ir
