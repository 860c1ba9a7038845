// Resolves what --wrt names: parameters, and their fields.
#include "front/wrt.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "front/library.h"

namespace adjoin::front {
namespace {

using namespace clang;

struct Member {
    const FieldDecl* field;
    std::vector<std::size_t> path;
};

/// The fields of a class, then those of its bases.
void collect_members(const RecordDecl* record, const std::vector<std::size_t>& path, std::vector<Member>& members) {
    for (const FieldDecl* field : record->fields())
        members.emplace_back(Member{field, path}).path.push_back(TypeLowering::field_number(field));
    std::vector<std::size_t> longer = path;
    longer.push_back(0);
    for (const CXXBaseSpecifier& base : bases_of(record)) {
        if (const RecordDecl* part = base.getType()->getAsRecordDecl(); !is_from_library(part))
            collect_members(part, longer, members);
        ++longer.back();
    }
}

std::string hint(const std::vector<std::string>& candidates, const std::string& none) {
    return candidates.empty() ? "; no " + none + " holds floating values"
                              : "; candidates: " + llvm::join(candidates, ", ");
}

/// Follows one name into `type`, which becomes the field's.
void step_into(Program& program, QualType& type, StringRef name, ir::Part& part, std::string& shown,
               const ir::Location& where) {
    const RecordDecl* record = type->getAsRecordDecl();
    std::vector<Member> members;
    if (record && program.types.lower(type)->is(ir::TypeKind::Record) && model_of(type->getAsCXXRecordDecl()).empty())
        collect_members(record->getDefinition(), part.path, members);
    std::vector<std::string> candidates;
    for (const Member& member : members)
        if (ir::reaches_float(program.types.lower(member.field->getType())) && !name_hint(member.field).empty())
            candidates.push_back(shown + "." + member.field->getName().str());
    const auto found = std::ranges::find(members, name, [](const Member& member) { return member.field->getName(); });
    if (found == members.end())
        throw ir::Error(ir::ErrorCode::UnknownParameter,
                        "'" + shown + "' has no field '" + name.str() + "'" +
                            (record ? hint(candidates, "field") : ": it is not a struct"),
                        where);
    shown += "." + name.str();
    if (!llvm::is_contained(candidates, shown))
        throw ir::Error(ir::ErrorCode::NotDifferentiable,
                        "'" + shown + "' holds no floating value, so it has no derivative" + hint(candidates, "field"),
                        where);
    part.path = found->path;
    type = found->field->getType();
}

void check_distinct(const ir::Entry& entry, const ir::Part& added, const std::string& item) {
    const auto overlaps = [&](const ir::Part& other) {
        const auto ends = std::ranges::mismatch(added.path, other.path);
        return other.parameter == added.parameter && (ends.in1 == added.path.end() || ends.in2 == other.path.end());
    };
    if (std::ranges::any_of(entry.parts, overlaps) || (!added.path.empty() && entry.parameters[added.parameter].is_wrt))
        throw ir::Error(ir::ErrorCode::Usage, "'" + item + "' overlaps another item of --wrt");
}

}  // namespace

void mark_wrt(Program& program, ir::Entry& entry, const std::vector<Declared>& parameters, const std::string& item) {
    std::string dotted = item;
    for (std::size_t at = dotted.find("->"); at != std::string::npos; at = dotted.find("->"))
        dotted.replace(at, 2, ".");
    llvm::SmallVector<StringRef> names;
    StringRef(dotted).split(names, '.');
    std::string shown = names.front().str();

    const ir::Values& arguments = entry.function->body->arguments;
    std::vector<std::string> candidates;
    for (std::size_t i = 0; i < arguments.size(); ++i)
        if (ir::reaches_float(arguments[i]->type))
            candidates.push_back(i == 0 && entry.is_method ? "this" : entry.parameters[i].name);
    const auto found = entry.is_method && shown == "this"
                           ? entry.parameters.begin()
                           : std::ranges::find(entry.parameters, usable_name(shown), &ir::Parameter::name);
    if (found == entry.parameters.end())
        throw ir::Error(
            ir::ErrorCode::UnknownParameter,
            "'" + entry.function->name + "' has no parameter '" + shown + "'" + hint(candidates, "parameter"),
            *entry.function->origin->location);
    ir::Part part = {static_cast<std::size_t>(found - entry.parameters.begin()), {}, {}};
    const Declared& declared = parameters[part.parameter];
    if (!ir::reaches_float(arguments[part.parameter]->type))
        throw ir::Error(ir::ErrorCode::NotDifferentiable,
                        "'" + found->declaration + "' holds no floating value, so it has no derivative" +
                            hint(candidates, "parameter"),
                        declared.where);

    QualType type = declared.type->getPointeeType().isNull() ? declared.type : declared.type->getPointeeType();
    std::string name = found->name;
    for (const StringRef field : llvm::drop_begin(names)) {
        step_into(program, type, field, part, shown, declared.where);
        name += "_" + field.trim('_').str();
    }
    check_distinct(entry, part, item);
    if (part.path.empty()) {
        found->is_wrt = true;
        return;
    }
    part.shape = describe(program, type, name, declared.where);
    part.shape.is_wrt = true;
    part.shape.is_output = false;
    const auto by_position = [](const ir::Part& each) { return std::tie(each.parameter, each.path); };
    entry.parts.insert(std::ranges::upper_bound(entry.parts, by_position(part), {}, by_position), part);
}

}  // namespace adjoin::front
