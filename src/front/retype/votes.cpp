// See Note [Votes].
#include "front/retype/editor.h"

namespace adjoin::front::retype {

using namespace clang;

void Votes::see(const Expr* expression) {
    if (const auto span = copy_.tokens.of(expression->getSourceRange())) seen_[*span].insert(instance_);
}

void Votes::wrap(SourceRange range, const std::string& prefix, Kind kind, int layer, const std::string& suffix) {
    const auto span = copy_.tokens.of(range);
    if (!span) return;
    Wishes& wishes = wishes_[{*span, layer}];
    wishes.where = range.getBegin();
    Wish& wish = wishes.all[{prefix, suffix}];
    wish.kind = kind;
    wish.instances.insert(instance_);
}

void Votes::replace(SourceRange range, const std::string& text) {
    const auto span = copy_.tokens.of(range);
    if (span && replacements_.try_emplace(*span, text).first->second != text)
        copy_.refuse(range.getBegin(), "a template whose instances need different changes here");
}

void Votes::settle() {
    for (const auto& [span, text] : replacements_) copy_.tokens.replace(span, text);
    for (const auto& [place, wishes] : wishes_) {
        const std::pair<std::string, std::string>* chosen = nullptr;
        for (const auto& [text, wish] : wishes.all) {
            const bool is_unanimous =
                wishes.all.size() == 1 && std::ranges::includes(wish.instances, seen_[place.first]);
            if (wish.kind == Kind::Strict && !is_unanimous)
                copy_.refuse(wishes.where, "a template whose instances need different changes here");
            if (is_unanimous || (wish.kind == Kind::Generic && !chosen)) chosen = &text;
        }
        if (chosen) copy_.tokens.wrap(place.first, chosen->first, chosen->second);
    }
}

}  // namespace adjoin::front::retype
