// Jacobians and Hessians, as drivers over products.
#pragma once

#include "cli/derive.h"

namespace adjoin::cli {

/// Adds the products that the driver calls to `derivatives`. Throws ir::Error, and then adds none.
std::unique_ptr<ir::Module> compile_driver(const front::Source& source, const autodiff::Goal& goal,
                                           const Options& options, Derivatives& derivatives);

/// The same over one recording. It adds one product, whose body is left to the fallback.
std::unique_ptr<ir::Module> taped_driver(const front::Source& source, const autodiff::Goal& goal,
                                         const Options& options, Derivatives& derivatives);

/// A derivative without a body.
std::unique_ptr<ir::Module> declare(const front::Source& source, const autodiff::Goal& goal);

}  // namespace adjoin::cli
