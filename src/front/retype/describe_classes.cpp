// Tells the runtime how to make the twin of an object of the caller's. See Note [Shapes] there.
#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringExtras.h>

#include "front/library.h"
#include "front/retype/copy.h"

namespace adjoin::front::retype {

using namespace clang;

namespace {

std::string written_text(const Copy& copy, const CXXBaseSpecifier& base) {
    const auto span = copy.tokens.of(base.getTypeSourceInfo()->getTypeLoc().getSourceRange());
    if (!span) copy.refuse(base.getBeginLoc(), "this base of an object of the caller's");
    return copy.tokens.print(*span);
}

/// Adds the members that list a twin's parts, and that make one.
void add_members(Copy& copy, const CXXRecordDecl* record, const CXXRecordDecl* pattern) {
    const auto braces = copy.tokens.of(pattern->getBraceRange());
    if (!braces) copy.refuse(record->getLocation(), "this class of the caller's");
    const std::string name = class_name(pattern);
    if (!pattern->getIdentifier()) copy.tokens.replace(braces->first, name + " {");
    const bool is_aggregate = record->isAggregate();
    std::vector<std::string> parts;
    std::vector<std::string> values;
    std::string fills;
    for (const auto& [base, written] : llvm::zip(record->bases(), pattern->bases())) {
        const std::string type = written_text(copy, written);
        const std::string arguments = "<" + std::to_string(parts.size()) + ", " + type + ">()";
        const CXXRecordDecl* parent = base.getType()->getAsCXXRecordDecl();
        const bool is_made_in_place =
            !is_aggregate && !is_from_library(parent) && copy.twins.has_twin(parent) && !parent->isAggregate();
        const std::string value = (is_made_in_place ? "from.template base" : "from.template take") + arguments;
        values.push_back(is_aggregate ? value : type + "(" + value + ")");
        parts.push_back("static_cast<" + type + "&>(*this)");
    }
    for (const FieldDecl* field : record->fields()) {
        const std::string member = field->getNameAsString();
        const std::string number = std::to_string(parts.size());
        const bool is_array = field->getType()->isArrayType();
        const std::string value = "from.template take<" + number + ", decltype(" + name + "::" + member + ")>()";
        values.push_back(is_aggregate ? (is_array ? "{}" : value) : member + (is_array ? "{}" : "(" + value + ")"));
        if (is_array)
            fills += " from.template fill<" + number + ">(" + (is_aggregate ? "twin." : "this->") + member + ");";
        parts.push_back((field->getType()->isReferenceType() ? "&this->" : "this->") + member);
    }
    const std::string head = "\n    template <class AdjoinMaker, class AdjoinParts>\n    ";
    const std::string source = "(" + copy.helper("Source<AdjoinMaker, AdjoinParts> from)");
    const std::string list = llvm::join(values, ",\n            ");
    std::string text =
        "\npublic:\n    auto adjoin_parts() { return " + copy.helper("parts(") + llvm::join(parts, ", ") + "); }";
    if (is_aggregate) {
        text += head + "static " + name + " adjoin_make" + source + " {\n        " + name + " twin{" + list + "};" +
                fills + "\n        return twin;\n    }";
    } else {
        if (!pattern->hasUserDeclaredConstructor()) text += "\n    " + name + "() = default;";
        text += head + "explicit " + name + source + (list.empty() ? "" : "\n        : " + list) + " {" + fills + "}";
        if (!record->isAbstract())
            text += head + "static " + name + " adjoin_make" + source + " { return " + name + "(from); }";
    }
    copy.tokens.replace(braces->last, text + "\n}");
}

/// `reveals` gets what makes its private fields reachable.
std::string list_parts(const Copy& copy, const CXXRecordDecl* record, std::string& reveals, std::size_t& revealed) {
    const std::string original = copy.original_name(record);
    std::vector<std::string> parts;
    for (const CXXBaseSpecifier& base : record->bases())
        parts.push_back("(ConstLike<Object, " + copy.original_spelling(base.getType()) + ">&)object");
    for (const FieldDecl* field : record->fields()) {
        const std::string member = field->getNameAsString();
        const bool is_reference = field->getType()->isReferenceType();
        if (field->getAccess() == AS_public) {
            parts.push_back((is_reference ? "&object." : "object.") + member);
            continue;
        }
        const std::string tag = "Hidden<" + copy.twin_name(record) + ", " + std::to_string(revealed++) + ">";
        // The commas in a template's name would split the macro's arguments.
        const std::string alias = copy.space + "_class" + std::to_string(revealed);
        if (is_reference) reveals += "using " + alias + " = " + original + ";\n";
        reveals += "template struct Reveal<" + tag + ", " +
                   (is_reference ? "offsetof(" + alias + ", " + member + ")" : "&" + original + "::" + member) + ">;\n";
        const std::string key = "revealed(Key<" + tag + ">())";
        if (is_reference)
            parts.push_back("referent<" + copy.original_spelling(field->getType().getNonReferenceType()) +
                            ">(&object, " + key + ")");
        else
            parts.push_back(field->isMutable() ? "as_mutable(object.*" + key + ")" : "object.*" + key);
    }
    return "template <>\nstruct Parts<" + copy.twin_name(record) +
           "> {\n    template <class Object>\n    static auto of(Object& object) {\n        return parts(" +
           llvm::join(parts, ",\n                     ") + ");\n    }\n};\n\n";
}

}  // namespace

std::string describe_classes(Copy& copy) {
    std::string reveals;
    std::string text;
    std::size_t revealed = 0;
    std::set<const CXXRecordDecl*> patterns;
    for (const CXXRecordDecl* record : copy.boundary.classes) {
        const CXXRecordDecl* pattern =
            record->getTemplateInstantiationPattern() ? record->getTemplateInstantiationPattern() : record;
        if (patterns.insert(pattern).second) add_members(copy, record, pattern);
        text += list_parts(copy, record, reveals, revealed);
        const auto subclasses = copy.boundary.subclasses.find(record);
        if (subclasses == copy.boundary.subclasses.end()) continue;
        std::vector<std::string> pairs;
        for (const CXXRecordDecl* subclass : subclasses->second)
            pairs.push_back("std::pair<" + copy.twin_name(subclass) + ", " + copy.original_name(subclass) + ">");
        text += "template <>\nstruct Subclasses<" + copy.twin_name(record) + "> {\n    using List = std::tuple<" +
                llvm::join(pairs, ",\n                            ") + ">;\n};\n\n";
    }
    return text.empty() ? ""
                        : "namespace adjoin::retyped {\n\n" + reveals + (reveals.empty() ? "" : "\n") + text +
                              "}  // namespace adjoin::retyped\n";
}

}  // namespace adjoin::front::retype
