// What a tape must know of a compiled function to make it one entry.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "analysis/obstacle.h"
#include "ir/ir.h"

namespace adjoin::analysis {

/// What keeps the entry from running a second time, later, with the same outcome and no further effect.
std::optional<Obstacle> find_effect(const ir::Module& module);

/// How many elements of each pointer parameter a call uses, as C++ over the integer parameters, by name. Nothing unless
/// every call uses the first and the last of them.
std::optional<std::map<std::string, std::string>> find_lengths(const ir::Module& module);

}  // namespace adjoin::analysis
