#pragma once

#include <string>
#include <vector>

namespace adjoin::front {

/// The flags that matter for parsing a file, from the compile_commands.json in a folder. A header
/// takes those of the source that is most like it. Throws ir::Error.
std::vector<std::string> flags_from_database(const std::string& folder, const std::string& file);

}  // namespace adjoin::front
