#include "ir/diagnostic.h"

#include <array>
#include <utility>

namespace adjoin::ir {
namespace {

constexpr std::array codes = {
#define ADJOIN_DESCRIBE(name, text, status) std::pair<std::string_view, int>{text, status},
    ADJOIN_ERROR_CODES(ADJOIN_DESCRIBE)
#undef ADJOIN_DESCRIBE
};

std::string prefix(const Location& where) {
    if (where.file.empty()) return "adjoin: ";
    return where.file + ":" + std::to_string(where.line) + ":" + std::to_string(where.column) + ": ";
}

std::string caret(const Location& where) {
    constexpr std::size_t longest = 400;
    if (where.text.empty() || where.text.size() > longest) return "";
    std::string line = where.text;
    std::string margin;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const auto byte = static_cast<unsigned char>(line[i]);
        if (byte < ' ' || byte == 0x7f) line[i] = ' ';
        const bool continues_character = (byte & 0xC0U) == 0x80U;
        if (i + 1 < where.column && !continues_character) margin += ' ';
    }
    return "    " + line + "\n    " + margin + "^\n";
}

}  // namespace

const Location* user_location(const Origin* origin) {
    while (origin && origin->location->in_library) origin = origin->caller;
    return origin ? origin->location : nullptr;
}

std::string at_line(const Origin* origin) {
    const Location* where = user_location(origin);
    return where ? "at line " + std::to_string(where->line) + ", " : "";
}

std::string_view name_of(ErrorCode code) { return codes.at(static_cast<std::size_t>(code)).first; }

int exit_status(ErrorCode code) { return codes.at(static_cast<std::size_t>(code)).second; }

Error::Error(ErrorCode code, std::string message, Location where)
    : code_(code), message_(std::move(message)), where_(std::move(where)) {}

Error::Error(ErrorCode code, std::string message, const Origin* origin) : code_(code), message_(std::move(message)) {
    for (const Origin* frame = origin; frame && frame->caller; frame = frame->caller)
        if (frame->location->callable) callables_.push_back(frame->location->callable);
    std::string library_function;
    for (; origin && origin->location->in_library && origin->caller; origin = origin->caller)
        if (!origin->location->function.empty()) library_function = origin->location->function;
    if (!origin) return;
    // The runtime's names mean nothing to a user.
    if (!library_function.empty() && !library_function.starts_with("adjoin::rules::"))
        message_ = "in '" + library_function + "': " + message_;
    where_ = *origin->location;
    for (const Origin* call = origin->caller; call; call = call->caller) {
        if (call->location->in_library) continue;
        note(*call->location, "'" + origin->location->function + "' is called from here");
        origin = call;
    }
}

Error Error::as(ErrorCode code, std::string message) const {
    Error other = *this;
    other.code_ = code;
    other.message_ = std::move(message);
    return other;
}

Error& Error::note(const Location& where, const std::string& message) {
    notes_.push_back(prefix(where) + "note: " + message + "\n");
    return *this;
}

std::string Error::render() const {
    std::string text = prefix(where_) + (exit_status(code_) == 0 ? "warning: " : "error: ") + message_ + " [" +
                       std::string(name_of(code_)) + "]\n" + caret(where_);
    for (const std::string& line : notes_) text += line;
    return text;
}

}  // namespace adjoin::ir
