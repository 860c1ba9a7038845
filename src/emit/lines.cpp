#include "emit/lines.h"

#include <string_view>

namespace adjoin::emit {
namespace {

constexpr std::size_t width = 120;
constexpr std::size_t step = 4;

/// The last space after an operator or comma, among those in the fewest brackets; 0 if there is none.
std::size_t best_break(const std::string& code, std::size_t room) {
    std::size_t best = 0;
    int best_depth = 0;
    int depth = 0;
    bool in_string = code.starts_with('"');
    for (std::size_t i = 1; i < code.size() && (i <= room || best == 0); ++i) {
        in_string = in_string != (code[i] == '"');
        if (in_string) continue;
        if (code[i] == '(' || code[i] == '[') ++depth;
        if (code[i] == ')' || code[i] == ']') --depth;
        const bool follows_operator =
            code[i - 1] == ',' ||
            (i > 1 && code[i - 2] == ' ' && std::string_view("+-*/?:=").find(code[i - 1]) != std::string_view::npos);
        if (code[i] != ' ' || !follows_operator || (best >= room / 3 && depth > best_depth)) continue;
        best = i;
        best_depth = depth;
    }
    return best;
}

}  // namespace

std::string wrap(std::string code, std::size_t indent) {
    std::string text;
    for (std::size_t margin = indent;; margin = indent + step) {
        const std::size_t room = margin < width / 2 ? width - margin : width / 2;
        const std::size_t cut = code.size() > room ? best_break(code, room) : 0;
        text += std::string(margin, ' ');
        if (cut == 0) return text + code;
        text += code.substr(0, cut) + "\n";
        code.erase(0, cut + 1);
    }
}

void Lines::add(const std::string& code) { text_ += wrap(code, indent_) + "\n"; }

void Lines::open(const std::string& head) {
    add(head.empty() ? "{" : head + " {");
    indent_ += step;
}

void Lines::reopen(const std::string& head) {
    indent_ -= step;
    open("} " + head);
}

void Lines::close(const std::string& tail) {
    indent_ -= step;
    add("}" + tail);
}

}  // namespace adjoin::emit
