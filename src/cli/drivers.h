// Jacobians and Hessians, as drivers over compiled products.
#pragma once

#include "cli/derive.h"

namespace adjoin::cli {

/// Adds the products that the driver calls to `derivatives`. Throws ir::Error, and then adds none.
std::unique_ptr<ir::Module> compile_driver(const front::Source& source, const autodiff::Goal& goal,
                                           const Options& options, Derivatives& derivatives);

}  // namespace adjoin::cli
