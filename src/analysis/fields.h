#pragma once

#include "ir/ir.h"

namespace adjoin::analysis {

/// Throws ir::Error if the field of a parameter that `field` addresses may also be reached without naming it, as in
/// `(&x)[i]`.
void check_reached_by_name(ir::Module& module, const ir::Op* field, const std::string& name);

}  // namespace adjoin::analysis
