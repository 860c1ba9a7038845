#include "front/retype/tokens.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Basic/SourceManager.h>

#include <algorithm>

namespace adjoin::front::retype {

using namespace clang;

Tokens::Tokens(Preprocessor& preprocessor) : preprocessor_(preprocessor) {
    preprocessor.setTokenWatcher([this](const Token& token) {
        if (token.isAnnotation() || token.is(tok::eof) ||
            preprocessor_.getSourceManager().isInSystemHeader(token.getLocation()))
            return;
        numbers_[token.getLocation()] = all_.size();
        // The parser splits this one in two, after template arguments.
        if (token.is(tok::greatergreater)) numbers_[token.getLocation().getLocWithOffset(1)] = all_.size();
        all_.push_back(token);
    });
}

std::optional<std::size_t> Tokens::at(SourceLocation where) const {
    if (where.isInvalid()) return std::nullopt;
    auto found = numbers_.find(where);
    if (found == numbers_.end() && where.isMacroID())
        found = numbers_.find(preprocessor_.getSourceManager().getImmediateExpansionRange(where).getBegin());
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Span> Tokens::of(SourceRange range) const {
    const auto first = at(range.getBegin());
    const auto last = at(range.getEnd());
    return first && last && *first <= *last ? std::optional(Span{*first, *last}) : std::nullopt;
}

std::string Tokens::text(std::size_t number) const {
    return is_replaced(number) ? replacements_.at(number) : spelling(number);
}

std::optional<std::size_t> Tokens::find(Span span, tok::TokenKind kind) const {
    for (std::size_t i = span.first; i <= span.last; ++i)
        if (all_[i].is(kind)) return i;
    return std::nullopt;
}

void Tokens::replace(Span span, const std::string& text) {
    for (std::size_t i = span.first; i <= span.last; ++i) replace(i, i == span.first ? text : "");
}

void Tokens::wrap(Span span, const std::string& prefix, const std::string& suffix) {
    std::vector<Wrap>& before = prefixes_[span.first];
    before.insert(std::ranges::find_if(before, [&](const Wrap& other) { return other.other_end < span.last; }),
                  {span.last, prefix});
    std::vector<Wrap>& after = suffixes_[span.last];
    after.insert(std::ranges::find_if(after, [&](const Wrap& other) { return other.other_end <= span.first; }),
                 {span.first, suffix});
}

std::optional<Tokens::Macro> Tokens::library_macro(std::size_t number) const {
    const SourceManager& sources = preprocessor_.getSourceManager();
    const auto is_library = [&](SourceLocation where) {
        const SourceLocation spelled = sources.getSpellingLoc(where);
        return where.isMacroID() && (sources.isInSystemHeader(spelled) || sources.isWrittenInBuiltinFile(spelled) ||
                                     sources.isWrittenInScratchSpace(spelled));
    };
    SourceLocation where = all_[number].getLocation();
    if (!is_library(where)) return std::nullopt;
    while (is_library(where)) where = sources.getImmediateMacroCallerLoc(where);
    llvm::SmallString<32> buffer;
    const StringRef name = preprocessor_.getSpelling(sources.getSpellingLoc(where), buffer);
    const MacroInfo* macro = preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name));
    if (!macro || macro->isBuiltinMacro() || (macro->isFunctionLike() && name != "assert")) return std::nullopt;
    const SourceLocation defined = macro->getDefinitionLoc();
    if (!sources.isInSystemHeader(defined) && !sources.isWrittenInBuiltinFile(defined)) return std::nullopt;
    return Macro{where, name.str()};
}

std::string Tokens::gap_before(std::size_t number) const {
    const SourceManager& sources = preprocessor_.getSourceManager();
    const Token& token = all_[number];
    const Token& previous = all_[number - 1];
    const SourceLocation here = sources.getExpansionLoc(token.getLocation());
    const SourceLocation before = sources.getExpansionLoc(previous.getLocation());
    if (sources.getFileID(here) != sources.getFileID(before) ||
        sources.getExpansionLineNumber(here) != sources.getExpansionLineNumber(before))
        return "\n" + std::string(std::min(sources.getExpansionColumnNumber(here) - 1, 60U), ' ');
    // Tokens that a macro has put side by side could join into one.
    const bool may_join = (token.getLocation().isMacroID() || previous.getLocation().isMacroID()) &&
                          !previous.isOneOf(tok::l_paren, tok::l_square, tok::r_paren, tok::coloncolon) &&
                          !token.isOneOf(tok::l_paren, tok::r_paren, tok::l_square, tok::r_square, tok::comma,
                                         tok::semi, tok::coloncolon);
    return token.hasLeadingSpace() || may_join ? " " : "";
}

std::string Tokens::print_piece(std::size_t& number, std::size_t last) const {
    const std::size_t first = number;
    const auto macro = library_macro(first);
    if (!macro || is_replaced(first)) return text(first);
    const auto belongs = [&](std::size_t i) {
        const auto other = library_macro(i);
        return other && other->where == macro->where;
    };
    std::size_t end = first;
    while (end < last && belongs(end + 1)) ++end;
    if (macro->name != "assert") {
        number = end;
        return macro->name;
    }
    // Its condition is the first gap in its own tokens. Without one, NDEBUG has dropped it.
    std::size_t resumed = end + 1;
    while (resumed <= last && !belongs(resumed)) ++resumed;
    if (resumed > last) {
        number = end;
        return "static_cast<void>(0)";
    }
    for (std::size_t i = resumed; i <= last; ++i)
        if (belongs(i)) number = i;
    return "assert(" + print({end + 1, resumed - 1}) + ")";
}

std::string Tokens::print(Span span) const {
    std::string all;
    std::string gap;
    for (std::size_t i = span.first; i <= span.last; ++i) {
        if (i > span.first && !gap.starts_with('\n')) gap = gap_before(i).empty() ? gap : gap_before(i);
        std::string piece;
        if (const auto omitted = omitted_.find(i); omitted != omitted_.end()) {
            piece = omitted->second.text;
            i = omitted->second.other_end;
        } else {
            if (prefixes_.contains(i))
                for (const Wrap& prefix : prefixes_.at(i)) piece += prefix.text;
            piece += print_piece(i, span.last);
            if (suffixes_.contains(i))
                for (const Wrap& suffix : suffixes_.at(i)) piece += suffix.text;
        }
        if (piece.empty()) continue;
        if (gap == " " && piece.starts_with("> ")) gap.clear();
        const auto is_word = [](char letter) { return isAsciiIdentifierContinue(letter) || !isASCII(letter); };
        if (gap.empty() && !all.empty() && is_word(all.back()) && (is_word(piece.front()) || piece.front() == ':'))
            gap = piece.front() == ':' && !is_replaced(i) ? "" : " ";
        if (gap == " " && (all.ends_with(' ') || all.ends_with('('))) gap.clear();
        if (!gap.empty() && all.ends_with(' ')) all.pop_back();
        all += (all.empty() ? "" : gap) + piece;
        gap.clear();
    }
    return all;
}

}  // namespace adjoin::front::retype
