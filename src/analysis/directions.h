// Finds what differs between the directions of a derivative, if it runs for several at once.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "ir/ir.h"

namespace adjoin::analysis {

/// Note [Directions in lanes]
/// Sweeps in different directions compute the same values and take the same branches. Only the tangents or the
/// adjoints differ, so those become lanes, in memory too, and the rest is computed once. Which they are follows from
/// the parameters, as types are inferred: pointers that meet lead to the same type, and a number is in lanes if one
/// that flows into it is.
struct Directions {
    /// An operand or a yield, and the type that it has to have.
    struct Use {
        ir::Value** value;
        const ir::Type* type;
        /// A conversion goes before this operation, or if that is null, at the end of the block.
        ir::Op* user;
        ir::Block* block;
    };

    std::map<ir::Value*, const ir::Type*, ir::ById> types;
    std::map<ir::Function*, std::vector<const ir::Type*>> results;
    std::vector<Use> uses;
};

/// `differing` are parameters of the entry. There is no answer if a direction decides a branch or an address, or
/// reaches code that is not in the IR.
std::optional<Directions> find_directions(ir::Module& module, const ir::Values& differing);

}  // namespace adjoin::analysis
