// Copies operations, mapping the values that they define to fresh ones.
#pragma once

#include <unordered_map>

#include "ir/ir.h"

namespace adjoin::ir {

class Cloner {
public:
    /// With a `call`, the copies record that they were inlined there.
    explicit Cloner(Module& module, const Origin* call = nullptr) : module_(module), call_(call) {}

    void map(Value* from, Value* to) { mapped_[from] = to; }
    /// The copy of a value, or the value itself if it was defined outside what is copied.
    Value* operator()(Value* value) const;
    /// A copy that is in no block yet.
    Op* clone(const Op* op);
    /// Appends copies of the operations of `from`, whose arguments are mapped, and returns what they yield.
    Values clone_into(const Block* from, Block* to);

private:
    Module& module_;
    const Origin* call_;
    std::unordered_map<const Value*, Value*> mapped_;
};

/// Adds a copy of a function to the module. Its calls of itself go to the original.
Function* clone_function(Module& module, const Function& function);

}  // namespace adjoin::ir
