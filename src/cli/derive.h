// Makes the derivatives that the user asks for: compiled if they can be, and else on the tape.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cli/options.h"

namespace adjoin::cli {

struct Derivatives {
    /// In the order in which they are written. One for each goal comes last.
    std::vector<std::unique_ptr<ir::Module>> modules;
    /// Why any of them is on the tape.
    std::optional<ir::Error> refusal;
    bool is_taped = false;
};

/// Throws ir::Error.
Derivatives derive(const front::Source& source, const Options& options);

/// The error to report if the tape cannot take the function either.
ir::Error with_refusal(const std::optional<ir::Error>& refusal, const ir::Error& tape_error);

}  // namespace adjoin::cli
