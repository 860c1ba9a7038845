// Writes `Pointer<T>` for each `T*` that may lead to the caller's memory.
#include <clang/AST/RecursiveASTVisitor.h>

#include "front/retype/copy.h"

namespace adjoin::front::retype {

using namespace clang;

namespace {

/// The `*` of a pointer, or the brackets of an array parameter.
struct Star {
    Span span;
    /// The first token of the type that the declarator starts from.
    std::size_t base;
    bool is_fat;
    /// Where the `>` goes, if not in its place.
    std::optional<std::size_t> name;
    bool follows_auto;
};

class StarFinder : public RecursiveASTVisitor<StarFinder> {
public:
    explicit StarFinder(Copy& copy) : copy_(copy), tokens_(copy.tokens) {}
    std::map<std::size_t, Star> stars;
    /// The names that are declared with each base.
    std::map<std::size_t, std::set<std::size_t>> names;

    bool TraverseLambdaExpr(LambdaExpr* lambda) {
        if (const FunctionTemplateDecl* generic = lambda->getDependentCallOperator())
            for (FunctionDecl* instance : generic->specializations()) TraverseDecl(instance);
        return RecursiveASTVisitor::TraverseLambdaExpr(lambda);
    }
    bool VisitPointerTypeLoc(PointerTypeLoc written) { return note(written, written.getType(), std::nullopt); }
    bool VisitTypedefDecl(TypedefDecl* alias) { return note_name(alias, alias->getTypeSourceInfo()); }
    bool VisitDeclaratorDecl(DeclaratorDecl* declaration) {
        if (!isa<ParmVarDecl, FunctionDecl>(declaration)) note_name(declaration, declaration->getTypeSourceInfo());
        return isa<FunctionDecl>(declaration) || note_declaration(declaration, declaration->getType());
    }
    /// An instance has the places of only one of its template's declarations.
    bool VisitFunctionDecl(FunctionDecl* function) {
        if (const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
            pattern && pattern->getNumParams() == function->getNumParams())
            for (const FunctionDecl* each : pattern->redecls()) {
                if (const FunctionTypeLoc written = each->getFunctionTypeLoc())
                    note(written.getReturnLoc(), function->getReturnType(), std::nullopt);
                for (unsigned i = 0; i < each->getNumParams(); ++i)
                    if (!each->getParamDecl(i)->isParameterPack())
                        note_declaration(each->getParamDecl(i), function->getParamDecl(i)->getType());
            }
        return true;
    }

private:
    std::optional<std::size_t> base_of(TypeLoc written) const {
        while (written.getNextTypeLoc() && !written.getAs<ElaboratedTypeLoc>()) written = written.getNextTypeLoc();
        return tokens_.at(written.getBeginLoc());
    }

    bool note_name(const NamedDecl* declaration, const TypeSourceInfo* written) {
        const auto base = written ? base_of(written->getTypeLoc()) : std::nullopt;
        const auto name = tokens_.at(declaration->getLocation());
        if (base && name && *base < *name) names[*base].insert(*name);
        return true;
    }

    bool note_declaration(const DeclaratorDecl* declaration, QualType type) {
        if (!declaration->getTypeSourceInfo() || type->isDependentType()) return true;
        TypeLoc written = declaration->getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc();
        if (const auto decayed = written.getAs<DecayedTypeLoc>())
            written = decayed.getOriginalLoc().getUnqualifiedLoc();
        const auto name = declaration->getIdentifier() ? tokens_.at(declaration->getLocation()) : std::nullopt;
        const auto span = tokens_.of(written.getSourceRange());
        const bool has_rows =
            copy_.is_fat(type) && type->getPointeeType()->isArrayType() && span && tokens_.find(*span, tok::l_square);
        if (!has_rows) return note(written, type, name);
        // Its declarator cannot be turned inside out, so the type is written anew.
        Span whole = *span;
        while (tokens_[whole.first - 1].is(tok::kw_const)) --whole.first;
        tokens_.replace(whole, copy_.twin_spelling(type) + " " + declaration->getNameAsString());
        return true;
    }

    bool note(TypeLoc written, QualType type, std::optional<std::size_t> name) {
        written = written.getUnqualifiedLoc();
        if (type->isDependentType() || type->isUndeducedType()) return true;
        const auto pointer = written.getAs<PointerTypeLoc>();
        const auto array = written.getAs<ArrayTypeLoc>();
        const auto base = base_of(written);
        const auto span = tokens_.of(pointer ? SourceRange(pointer.getStarLoc())
                                     : array ? array.getBracketsRange()
                                             : SourceRange());
        if (base && span && type->isPointerType() && !tokens_.is_replaced(span->first)) {
            const bool follows_auto = pointer && pointer.getPointeeLoc().getUnqualifiedLoc().getAs<AutoTypeLoc>();
            const Star star = {*span, *base, copy_.is_fat(type), array ? name : std::nullopt, follows_auto};
            if (stars.try_emplace(span->first, star).first->second.is_fat != star.is_fat)
                copy_.refuse(written.getBeginLoc(),
                             "a template's pointer that leads to the caller's numbers in one instance only");
        }
        if (!pointer && !array && !written.getAs<ReferenceTypeLoc>()) return true;
        const QualType inner =
            type->isArrayType() ? copy_.context.getAsArrayType(type)->getElementType() : type->getPointeeType();
        return inner.isNull() || note(written.getNextTypeLoc(), inner, std::nullopt);
    }

    Copy& copy_;
    Tokens& tokens_;
};

/// Rewrites the declarators that start from one base.
class Declarators {
public:
    Declarators(Copy& copy, std::size_t base) : copy_(copy), tokens_(copy.tokens), base_(base) {
        for (std::size_t i = base; i > 0 && is_specifier(tokens_[i - 1]); --i) {
            if (tokens_[i - 1].is(tok::kw_const))
                constants_.push_back(i - 1);
            else
                storage_.insert(0, tokens_.text(i - 1) + " ");
        }
    }

    void rewrite(const std::vector<Star>& stars, const std::set<std::size_t>& names) {
        std::vector<std::size_t> starts = {base_};
        for (const std::size_t name : llvm::drop_begin(names, names.empty() ? 0 : 1))
            starts.push_back(before_declarator(name));
        std::string type;
        for (std::size_t i = base_; starts.size() > 1 && i <= end_of_type(*names.begin()); ++i)
            type += tokens_.text(i) + " ";
        const bool is_in_loop_head =
            base_ > constants_.size() + 1 && tokens_[base_ - constants_.size() - 1].is(tok::l_paren);
        for (std::size_t k = 0; k < starts.size(); ++k) {
            std::string openings;
            bool drops_const = false;
            for (const Star& star : stars) {
                if (star.span.first < starts[k] || (k + 1 < starts.size() && star.span.first > starts[k + 1])) continue;
                const bool is_closed = !star.follows_auto && (k == 0 || !is_in_loop_head);
                close(star, is_closed);
                openings += is_closed ? copy_.helper("Pointer<") : "";
                drops_const = drops_const || star.follows_auto;
            }
            const std::string qualifier = constants_.empty() || drops_const ? "" : "const ";
            if (k > 0 && !is_in_loop_head) tokens_.replace(starts[k], "; " + storage_ + openings + qualifier + type);
            if (k > 0 || (openings.empty() && !drops_const)) continue;
            for (const std::size_t word : constants_) tokens_.replace(word, "");
            tokens_.replace(base_, openings + qualifier + tokens_.text(base_));
        }
    }

private:
    static bool is_specifier(const Token& token) {
        return token.isOneOf(tok::kw_const, tok::kw_static, tok::kw_inline, tok::kw_extern, tok::kw_typedef,
                             tok::kw_constexpr, tok::kw_virtual, tok::kw_friend, tok::kw_mutable, tok::kw_thread_local);
    }

    std::size_t before_declarator(std::size_t name) const {
        while (
            tokens_[name - 1].isOneOf(tok::star, tok::amp, tok::ampamp, tok::l_paren, tok::kw_const, tok::kw_restrict))
            --name;
        return name - 1;
    }

    std::size_t end_of_type(std::size_t name) const {
        std::size_t end = before_declarator(name);
        while (tokens_[end + 1].is(tok::kw_const)) ++end;
        return end;
    }

    void close(const Star& star, bool is_closed) {
        tokens_.replace(star.span, is_closed && !star.name ? "> " : " ");
        if (is_closed && star.name) tokens_.replace(*star.name, "> " + tokens_.text(*star.name));
        for (std::size_t i = star.span.last + 1; tokens_[i].isOneOf(tok::kw_const, tok::kw_restrict); ++i)
            if (tokens_[i].is(tok::kw_restrict)) tokens_.replace(i, "");
    }

    Copy& copy_;
    Tokens& tokens_;
    std::size_t base_;
    std::vector<std::size_t> constants_;
    std::string storage_;
};

}  // namespace

void edit_pointers(Copy& copy) {
    StarFinder finder(copy);
    for (Decl* declaration : copied_declarations(copy)) finder.TraverseDecl(declaration);
    for_each_definition(copy, [&](Decl* definition) {
        const auto* record = dyn_cast<CXXRecordDecl>(definition);
        if (!record) return void(finder.TraverseDecl(definition));
        for (Decl* member : record->decls())
            if (isa<FieldDecl, TypedefNameDecl>(member)) finder.TraverseDecl(member);
    });
    std::map<std::size_t, std::vector<Star>> by_base;
    for (const auto& [place, star] : finder.stars)
        if (star.is_fat && !copy.tokens.is_replaced(place)) by_base[star.base].push_back(star);
    for (const auto& [base, stars] : llvm::reverse(by_base)) Declarators(copy, base).rewrite(stars, finder.names[base]);
}

}  // namespace adjoin::front::retype
