// Writes the body of a Jacobian or a Hessian, which calls products. See Note [Sweepers].
#pragma once

#include <map>
#include <set>
#include <string>

#include "ir/ir.h"

namespace adjoin::emit {

struct Driver {
    bool is_hessian = false, is_sparse = false, is_pullback = false;
    /// It sweeps what one call of `forward` records, and has no other product.
    bool is_taped = false;
    /// The names of the jvp or the hvp, of the vjp, and of what finds the pattern; empty where there is none.
    std::string forward, reverse, trace;
    /// The same for the first two with a direction in each lane.
    std::string wide_forward, wide_reverse;
    /// With one direction, the lanes are in use already.
    bool has_lanes = false;
    /// The parameters that the function writes through.
    std::set<std::size_t> written;
    /// How many elements pointers have, as C++, by name.
    std::map<std::string, std::string> sizes;
};

/// `entry` has all its parameters. Throws ir::Error if the numbers of one cannot be listed.
std::string write_driver(const ir::Entry& entry, const Driver& driver);

}  // namespace adjoin::emit
