#pragma once

#include <clang/AST/DeclCXX.h>

#include "ir/type.h"

namespace adjoin::front {

/// The public ways into a class of the standard library, whose fields have been lowered.
std::vector<ir::Accessor> accessors_of(const clang::CXXRecordDecl* record, const ir::Type* lowered);

}  // namespace adjoin::front
