// The passes that turn a function into its derivative, in the order in which they run.
#pragma once

#include "analysis/activity.h"

namespace adjoin::autodiff {

using analysis::Derivative;

/// Appends a parameter to the entry, declared as an adjoint of `shape` is, under a name that is free.
ir::Value* add_parameter(ir::Module& module, std::string name, const ir::Type* type, const ir::Parameter& shape);

/// Gives the vjp of a function that returns an object its seed.
void seed_object_result(ir::Module& module, Derivative kind);

/// Separates the adjoints of chosen fields, and of vectors that are resized, from their parameters. Says if there are
/// any.
bool expose_parts(ir::Module& module, Derivative kind);

/// Chooses a plan for each outermost loop of the entry, and gives independent iterations their own scratch.
void plan_loops(ir::Module& module, Derivative kind);

/// Makes the entry its own gradient or vector-Jacobian product.
void reverse_mode(ir::Module& module, Derivative kind);

}  // namespace adjoin::autodiff
