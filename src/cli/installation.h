#pragma once

#include <filesystem>

namespace adjoin::cli {

/// The folder that holds adjoin/runtime.hpp: beside the executable if it is installed, else in the source tree.
/// Throws ir::Error if there is none.
std::filesystem::path runtime_folder();

}  // namespace adjoin::cli
