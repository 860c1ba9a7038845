#pragma once

#include <clang/AST/Type.h>

#include "front/program.h"

namespace adjoin::front {

/// A parameter of the entry as the source declares it.
struct Declared {
    clang::QualType type;
    ir::Location where;
    /// The source has a base of this type, such as Eigen's `MatrixBase`.
    bool is_whole = false;
};

/// How C++ passes a parameter of this type, and an adjoint for it.
ir::Parameter describe(Program& program, clang::QualType type, const std::string& name, const ir::Location& where);

/// Marks the parameter or the field that one item of --wrt names. Throws ir::Error with the candidates.
void mark_wrt(Program& program, ir::Entry& entry, const std::vector<Declared>& parameters, const std::string& item);

}  // namespace adjoin::front
