// The files that commands write.
#pragma once

#include <string>
#include <vector>

namespace adjoin::cli {

struct Output {
    std::string path;
    std::string text;
};

/// The path by which `from` includes `file`. It is relative, so that a project can move as a whole.
std::string include_path(const std::string& file, const std::string& from);

bool is_same_file(const std::string& first, const std::string& second);

/// Throws ir::Error unless the folder that is to hold the file exists.
void check_folder(const std::string& path);

/// Throws ir::Error if it cannot be read.
std::string read_file(const std::string& path);

/// Throws ir::Error at the first file that does not hold its text.
void check_files(const std::vector<Output>& outputs);

/// A rule for Make or Ninja.
std::string dependency_rule(const std::string& target, const std::vector<std::string>& inputs);

/// Writes all to temporary files, then renames them, so that a failure leaves the old files whole.
void write_files(const std::vector<Output>& outputs);

}  // namespace adjoin::cli
