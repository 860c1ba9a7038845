// The options that `diff`, `ir` and `plan` share.
#pragma once

#include "autodiff/passes.h"
#include "cli/commands.h"
#include "front/front.h"

namespace adjoin::cli {

struct Options {
    front::Request request;
    std::vector<autodiff::Goal> goals;
    bool only_checks = false;
    /// The values of the command's own options.
    std::map<std::string, std::string> own;
};

/// `own_options` are the further ones that the command takes, such as `-o`.
Options parse_options(const Words& words, const Words& own_options);

}  // namespace adjoin::cli
