// adjoin flags: prints what a compiler needs to build generated code.
#include <cctype>
#include <iostream>
#include <string_view>

#include "cli/commands.h"
#include "cli/installation.h"
#include "ir/diagnostic.h"

namespace adjoin::cli {

void run_flags(const Words& words) {
    if (!words.empty()) throw ir::Error(ir::ErrorCode::Usage, "adjoin flags takes no arguments");
    std::string flag = "-I";
    // Escaped for a shell, as pkg-config does.
    for (const char letter : runtime_folder().string()) {
        const auto byte = static_cast<unsigned char>(letter);
        if (byte < 0x80 && std::isalnum(byte) == 0 &&
            std::string_view("/._-+=:,@").find(letter) == std::string_view::npos)
            flag += '\\';
        flag += letter;
    }
    std::cout << flag << "\n";
}

}  // namespace adjoin::cli
