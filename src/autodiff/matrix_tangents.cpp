#include "autodiff/matrix_tangents.h"

#include "ir/matrix_rules.h"

namespace adjoin::autodiff {

using namespace ir;

void add_matrix_tangents(Builder& /*builder*/, const Op* op, const Values& /*tangents*/) {
    throw Error(ErrorCode::Unsupported,
                "forward mode through the matrix operation '" + std::string(op->rule->name) + "' is not supported",
                op->origin);
}

}  // namespace adjoin::autodiff
