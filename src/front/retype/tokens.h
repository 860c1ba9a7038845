// The user's code after preprocessing, and changes to it.
#pragma once

#include <clang/Lex/Preprocessor.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace adjoin::front::retype {

/// Token numbers, both included.
struct Span {
    std::size_t first, last;
    auto operator<=>(const Span&) const = default;
};

/// Note [Tokens]
/// Retyped code is printed from the tokens that the parser saw, so an edit within a macro is like any other. Comments
/// and directives are gone. `assert`, and a library's macros without parameters, are written as the user wrote them.
class Tokens {
public:
    /// Must be made before parsing starts.
    explicit Tokens(clang::Preprocessor& preprocessor);

    std::size_t size() const { return all_.size(); }
    std::optional<std::size_t> at(clang::SourceLocation where) const;
    std::optional<Span> of(clang::SourceRange range) const;
    const clang::Token& operator[](std::size_t number) const { return all_[number]; }
    std::string spelling(std::size_t number) const { return preprocessor_.getSpelling(all_[number]); }
    /// As it is printed, without what is wrapped around it.
    std::string text(std::size_t number) const;
    /// The first token of a kind in a span.
    std::optional<std::size_t> find(Span span, clang::tok::TokenKind kind) const;

    bool is_replaced(std::size_t number) const { return replacements_.contains(number); }
    void replace(std::size_t number, const std::string& text) { replacements_[number] = text; }
    void replace(Span span, const std::string& text);
    /// Of two around the same span, the earlier is the outer.
    void wrap(Span span, const std::string& prefix, const std::string& suffix);
    /// Leaves the span out, with all that is wrapped in it.
    void omit(Span span, const std::string& instead) { omitted_[span.first] = {span.last, instead}; }

    std::string print(Span span) const;

private:
    struct Wrap {
        std::size_t other_end;
        std::string text;
    };
    struct Macro {
        clang::SourceLocation where;
        std::string name;
    };

    std::optional<Macro> library_macro(std::size_t number) const;
    std::string gap_before(std::size_t number) const;
    /// Prints the next piece, and moves on to its last token.
    std::string print_piece(std::size_t& number, std::size_t last) const;

    clang::Preprocessor& preprocessor_;
    std::vector<clang::Token> all_;
    llvm::DenseMap<clang::SourceLocation, std::size_t> numbers_;
    std::map<std::size_t, std::string> replacements_;
    std::map<std::size_t, std::vector<Wrap>> prefixes_, suffixes_;
    std::map<std::size_t, Wrap> omitted_;
};

}  // namespace adjoin::front::retype
