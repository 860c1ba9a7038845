#include "ir/names.h"

namespace adjoin::ir {
namespace {

std::string trimmed(const std::string& name) {
    const std::size_t first = name.find_first_not_of('_');
    return first == std::string::npos ? "" : name.substr(first, name.find_last_not_of('_') - first + 1);
}

std::string joined(const std::string& first, const std::string& second) {
    return first.empty() || second.empty() ? first : trimmed(first) + "_" + second;
}

std::string name_of_place(const Value* address) {
    const Op* element = address->name.empty() ? address->defined_by(Opcode::Index) : nullptr;
    if (!element) return suggest_name(address);
    const Value* by = element->operands[1];
    const Value* array = element->operands[0];
    return joined(
        suggest_name(array->name.empty() && array->defined_by(Opcode::VectorData) ? array->op->operands[0] : array),
        by->is_constant() && by->integer >= 0 ? std::to_string(by->integer)
        : by->name.empty()                    ? "at"
                                              : by->name);
}

}  // namespace

std::string suggest_name(const Value* value) {
    if (!value->name.empty()) return value->name;
    const Op* op = value->op;
    if (!value->hint.empty() || !op) return value->hint;
    switch (op->code) {
        case Opcode::Field: {
            const Field& field = op->operands[0]->type->lane()->element->fields[op->field];
            return field.kind == FieldKind::Base || field.kind == FieldKind::ArrayElements ||
                           field.name.starts_with("_M_")
                       ? suggest_name(op->operands[0])
                       : trimmed(field.name);
        }
        case Opcode::Global:
            return op->text.starts_with('"') ? "text" : trimmed(op->text.substr(op->text.rfind(':') + 1));
        case Opcode::Load:
        case Opcode::LoadStrided: return name_of_place(op->operands[0]);
        case Opcode::Index:
        case Opcode::Decay:
        case Opcode::Access:
        case Opcode::Enclosing: return suggest_name(op->operands[0]);
        case Opcode::VectorData:
            return joined(suggest_name(op->operands[0]), op->operands[0]->name.empty() ? "" : "data");
        case Opcode::VectorSize: return joined(suggest_name(op->operands[0]), "size");
        case Opcode::Cast:
            if (op->operands[0]->defined_by(Opcode::VectorSize) && value->type->is_int())
                return suggest_name(op->operands[0]);
            return joined(suggest_name(op->operands[0]), value->type->lane()->is_float() ? "real" : "count");
        case Opcode::Math:
            return joined(std::string(name_of(op->math)),
                          op->operands[0]->name.empty() ? "value" : op->operands[0]->name);
        default: return "";
    }
}

std::string prefixed_name(const std::string& prefix, const Value* value) {
    const std::string name = suggest_name(value);
    return name.empty() ? name : prefix + name;
}

std::string string_literal(std::string_view text) {
    std::string literal = "\"";
    for (const unsigned char byte : text) {
        // Octal escapes end after three digits, and `?` could start a trigraph.
        if (byte == '\n')
            literal += "\\n";
        else if (byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\' && byte != '?')
            literal += static_cast<char>(byte);
        else
            literal += {'\\', static_cast<char>('0' + (byte >> 6U)), static_cast<char>('0' + (byte >> 3U & 7U)),
                        static_cast<char>('0' + (byte & 7U))};
    }
    return literal + "\"";
}

}  // namespace adjoin::ir
