#pragma once

#include <map>

#include "ir/ir.h"

namespace adjoin::autodiff {

struct Save {
    ir::Op* write;
    ir::Value* address;
    /// The arena's function that saves it.
    std::string function;
    /// Neighbouring elements may be saved and put back with it.
    bool may_widen;
};

/// Has each address saved before it is overwritten. Where an inner loop sweeps a range, one call before that loop saves
/// all of it. Nothing moves out of a loop that has a plan.
void insert_saves(ir::Module& module, const std::vector<Save>& saves);

}  // namespace adjoin::autodiff
