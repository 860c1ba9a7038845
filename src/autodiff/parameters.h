// The parameters that a derivative adds to those of its function.
#pragma once

#include "autodiff/passes.h"
#include "autodiff/twins.h"

namespace adjoin::autodiff {

/// Appends a parameter to the entry, declared as an adjoint of `shape` is, under a name that is free.
ir::Value* add_parameter(ir::Module& module, std::string name, const ir::Type* type, const ir::Parameter& shape);

/// Both give the added parameter by its original, or by the result of its `part`.
TwinMap add_adjoint_parameters(ir::Module& module, Derivative kind);
/// For an hvp these are its directions, and their adjoints are its gradient.
TwinMap add_tangent_parameters(ir::Module& module, Derivative kind);

/// The weight of the entry's first result: a new parameter, a constant, or null if it has no floating result.
ir::Value* add_seed(ir::Module& module, Derivative kind);
/// A jvp's last parameter, which it sets.
ir::Value* add_result_tangent(ir::Module& module, const ir::Type* result);

/// Moves the entry's parameters from `first` up to `last` behind all others.
void move_parameters_last(ir::Module& module, std::size_t first, std::size_t last);
/// Gives the entry the derivative's name.
void name_derivative(ir::Module& module, const Goal& goal);

}  // namespace adjoin::autodiff
