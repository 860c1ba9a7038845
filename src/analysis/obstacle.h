#pragma once

#include <string>

#include "ir/diagnostic.h"

namespace adjoin::analysis {

/// Why a loop does not get a plan, or lanes.
struct Obstacle {
    std::string reason;
    const ir::Origin* origin = nullptr;

    std::string text() const { return ir::at_line(origin) + reason; }
};

}  // namespace adjoin::analysis
