#include "cli/installation.h"

#include <llvm/Support/FileSystem.h>

#include "ir/diagnostic.h"

namespace adjoin::cli {

std::filesystem::path runtime_folder() {
    namespace fs = std::filesystem;
    static char anchor = 0;
    const fs::path executable = llvm::sys::fs::getMainExecutable("adjoin", &anchor);
    const fs::path installed = (executable.parent_path() / ADJOIN_BIN_TO_INCLUDE).lexically_normal();
    for (const fs::path& folder : {installed, fs::path(ADJOIN_SOURCE_INCLUDE)})
        if (std::error_code error; fs::exists(folder / "adjoin/runtime.hpp", error)) return folder;
    throw ir::Error(ir::ErrorCode::MissingFile, "the runtime headers are not in '" + installed.string() + "'");
}

}  // namespace adjoin::cli
