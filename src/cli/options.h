// The options that `diff` and `ir` share.
#pragma once

#include "autodiff/passes.h"
#include "cli/commands.h"
#include "front/front.h"

namespace adjoin::cli {

struct Options {
    front::Request request;
    std::vector<autodiff::Derivative> derivatives;
    bool strict_fp = false;
    /// The value of the command's own option; empty if it is not given.
    std::string own;
};

/// `own_option` is the one further option that the command takes, such as `-o`.
Options parse_options(const Words& words, const std::string& own_option);

}  // namespace adjoin::cli
