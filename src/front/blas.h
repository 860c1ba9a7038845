// CBLAS and LAPACKE in the front end. See Note [BLAS].
#pragma once

#include <clang/AST/Decl.h>

namespace adjoin::front {

/// Whether a unit of C refers to a function that may have a model in blas_models.inc.
bool uses_blas(const clang::ASTContext& context);

}  // namespace adjoin::front
