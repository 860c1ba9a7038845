// What retyping knows of Eigen.
#pragma once

#include <cstdint>
#include <optional>

#include "front/eigen.h"
#include "front/retype/copy.h"

namespace adjoin::front::retype {

/// A `span`, a `Map` or a `Ref`: it stands for a pointer, whatever its own qualifiers.
bool is_view(const clang::CXXRecordDecl* record);
/// An enumerator of a class or of its bases, such as `RowsAtCompileTime`.
std::optional<std::int64_t> constant_of(const clang::CXXRecordDecl* record, llvm::StringRef name);

/// Note [Eigen on the tape]
/// Eigen's templates are instantiated for the tape's numbers. Some of them take a shortcut where a value is zero, which
/// loses its derivative. So a call is refused unless all that it names has been found free of that, or has a rule in
/// the runtime.
void check_eigen_call(const Copy& copy, const clang::Expr* call, const clang::FunctionDecl* callee);

}  // namespace adjoin::front::retype
