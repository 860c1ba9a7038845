// Indented lines of C++, wrapped to a readable width.
#pragma once

#include <string>

namespace adjoin::emit {

class Lines {
public:
    void statement(const std::string& code) { add(code + ";"); }
    void comment(const std::string& text) { text_ += std::string(indent_, ' ') + "// " + text + "\n"; }
    /// Writes `head {` and indents what follows.
    void open(const std::string& head);
    /// Writes `} head {`.
    void reopen(const std::string& head);
    void close(const std::string& tail = "");
    const std::string& text() const { return text_; }

private:
    void add(const std::string& code);

    std::string text_;
    std::size_t indent_ = 0;
};

/// Code that holds no comment, and no quote inside a string, broken at its outermost spaces into lines that fit.
std::string wrap(std::string code, std::size_t indent);

}  // namespace adjoin::emit
