#include "ir/type.h"

#include <algorithm>
#include <set>

namespace adjoin::ir {

Type* Types::scalar(TypeKind kind, const std::string& name, int bits, bool is_signed) {
    Type*& type = scalars_[name];
    if (!type) {
        type = declare(kind, name);
        type->bits = bits;
        type->is_signed = is_signed;
    }
    return type;
}

const Type* Types::integer(const std::string& name, int bits, bool is_signed) {
    return scalar(TypeKind::Int, name, bits, is_signed);
}

const Type* Types::enumeration(const std::string& name, int bits, bool is_signed) {
    Type* type = scalar(TypeKind::Int, name, bits, is_signed);
    type->is_enum = true;
    return type;
}

const Type* Types::function_number() {
    Type* type = scalar(TypeKind::Int, "adjoin::FunctionNumber", 32, true);
    type->is_function_number = true;
    return type;
}

const Type* Types::runtime_class(const std::string& name) {
    Type* type = scalar(TypeKind::Opaque, name, 0, false);
    type->spelling = name;
    return type;
}

const Type* Types::buffer(const Type* of, const std::string& spelling) {
    Type* type = scalar(TypeKind::Vector, spelling, 0, false);
    type->element = of;
    type->spelling = spelling;
    return type;
}

const Type* Types::derived(TypeKind kind, const Type* element, std::int64_t length) {
    const Type*& type = derived_[{kind, element, length}];
    if (!type) {
        Type* fresh = declare(kind, "");
        fresh->element = element;
        fresh->length = length;
        type = fresh;
    }
    return type;
}

Type* Types::declare(TypeKind kind, const std::string& name) {
    Type& type = storage_.emplace_back();
    type.kind = kind;
    type.name = name;
    return &type;
}

static bool reaches(const Type* type, const std::function<bool(const Type*)>& is_wanted, std::set<const Type*>& seen) {
    if (is_wanted(type)) return true;
    if (!seen.insert(type).second) return false;
    if (type->element) return reaches(type->element, is_wanted, seen);
    return std::ranges::any_of(type->fields, [&](const Field& field) { return reaches(field.type, is_wanted, seen); });
}

bool reaches(const Type* type, const std::function<bool(const Type*)>& is_wanted) {
    std::set<const Type*> seen;
    return reaches(type, is_wanted, seen);
}

bool reaches_float(const Type* type) {
    return reaches(type, [](const Type* part) { return part->is_float() || part->hides_floats; });
}

bool may_reach_float(const Type* type) {
    return reaches(
        type, [](const Type* part) { return part->is_float() || part->is(TypeKind::Void) || part->leads_to_derived; });
}

bool contains(const Type* type, TypeKind kind) {
    if (type->is(kind)) return true;
    if (type->is(TypeKind::Array)) return contains(type->element, kind);
    return std::ranges::any_of(type->fields, [&](const Field& field) { return contains(field.type, kind); });
}

bool is_exact(const Type* type) { return type->is_int() && (type->is_signed ? type->bits >= 32 : type->bits == 64); }

const Type* only_number_in(const Type* type) {
    type = innermost(type);
    if (type->fields.empty()) return type->is_float() && type->bits <= 64 ? type : nullptr;
    const Type* first = only_number_in(type->fields.front().type);
    const auto is_alike = [&](const Field& field) { return only_number_in(field.type) == first; };
    return !type->has_padding && std::ranges::all_of(type->fields, is_alike) ? first : nullptr;
}

const Type* innermost(const Type* type) { return type->is(TypeKind::Array) ? innermost(type->element) : type; }

const Type* unnameable_part(const Type* type) {
    if (type->element) return unnameable_part(type->element);
    return (type->is(TypeKind::Opaque) || type->is_kept) && type->spelling.empty() ? type : nullptr;
}

std::string to_string(const Type* type) {
    switch (type->kind) {
        case TypeKind::Pointer: return to_string(type->element) + "*";
        case TypeKind::Array: return to_string(type->element) + "[" + std::to_string(type->length) + "]";
        case TypeKind::Vector: return "vector<" + to_string(type->element) + ">";
        case TypeKind::Lanes: return "lanes<" + to_string(type->element) + ">";
        default: return type->name;
    }
}

}  // namespace adjoin::ir
