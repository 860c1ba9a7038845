#include <algorithm>
#include <array>
#include <utility>

#include "analysis/uses.h"
#include "ir/builder.h"
#include "optimize/passes.h"

namespace adjoin::optimize {
namespace {

using namespace ir;
using analysis::Use;

constexpr std::int64_t longest_split_array = 32;

std::string part_name(const std::string& whole, std::string part) {
    while (part.ends_with('_')) part.pop_back();
    if (part.starts_with("m_")) part.erase(0, 2);
    if (whole.empty() || part.starts_with('_') || part == "base" || part == "elements" || part.empty()) return whole;
    return whole + "_" + part;
}

class Splitter {
public:
    Splitter(Module& module, Block* body) : module_(module), uses_(body) { choose_vectors(body); }

    bool rewrite(Block* block) {
        Builder builder(module_, block);
        for (Op* op : std::exchange(block->ops, {})) {
            builder.origin = op->origin;
            if (split(builder, op)) {
                changed_ = true;
                continue;
            }
            for (Block* region : op->regions) rewrite(region);
            builder.append(op);
        }
        return changed_;
    }

private:
    struct VectorParts {
        Value* data = nullptr;
        Value* size = nullptr;
        Value* capacity = nullptr;
    };

    /// Whether every use of an address names a part of the object there, down to loads and stores. A
    /// scalar whose address goes elsewhere may be a way to reach its neighbours, so it keeps them together.
    bool is_used_by_parts(const Value* address) const {
        return std::ranges::all_of(uses_.of(address), [&](const Use& use) { return names_a_part(use); });
    }

    bool names_a_part(const Use& use) const {
        if (!use.op) return false;
        if (analysis::is_access(use) || is_vector_op(use.op)) return true;
        if (use.op->is(Opcode::Decay))
            return is_used_by_elements(use.op->result(), use.op->operands[0]->type->element->length);
        if (!use.op->is(Opcode::Field)) return false;
        const Type* part = use.op->result()->type->element;
        return part->is(TypeKind::Array) || part->is(TypeKind::Vector) || part->is(TypeKind::Opaque) ||
               is_used_by_parts(use.op->result());
    }

    bool is_used_by_elements(const Value* first, std::int64_t length) const {
        return length <= longest_split_array && std::ranges::all_of(uses_.of(first), [&](const Use& use) {
                   if (!use.op || !use.op->is(Opcode::Index))
                       return names_a_part(use) || (use.op && use.op->is(Opcode::Free));
                   const Value* by = use.op->operands[1];
                   return by->is_constant() && by->integer >= 0 && by->integer < length &&
                          is_used_by_parts(use.op->result());
               });
    }

    /// A vector is split if only vector operations use it, and it is swapped only with others that are split.
    void choose_vectors(const Block* body) {
        walk(body, [&](const Op* op) {
            if (op->is(Opcode::Slot) && !op->zeroed && op->result()->type->element->is(TypeKind::Vector) &&
                is_used_by_parts(op->result()))
                vectors_[op->result()] = {};
        });
        for (bool shrunk = true; shrunk;) {
            shrunk = false;
            walk(body, [&](const Op* op) {
                if (op->is(Opcode::VectorSwap) &&
                    vectors_.contains(op->operands[0]) != vectors_.contains(op->operands[1]))
                    shrunk = vectors_.erase(op->operands[0]) + vectors_.erase(op->operands[1]) > 0;
            });
        }
    }

    void split_record(const Builder& builder, const Value* record) {
        std::map<std::size_t, Value*> parts;
        for (const Use& use : uses_.of(record)) {
            const Field& field = record->type->element->fields[use.op->field];
            Value*& part = parts[use.op->field];
            if (!part)
                part = builder.slot(field.type, field.is_nameless ? record->name : part_name(record->name, field.name));
            use.op->result()->replacement = part;
        }
    }

    void split_elements(const Builder& builder, Value* first, const std::string& name,
                        std::map<std::int64_t, Value*>& parts) {
        const auto part = [&](std::int64_t number) {
            Value*& slot = parts[number];
            if (!slot) slot = builder.slot(first->type->element, part_name(name, std::to_string(number)));
            return slot;
        };
        first->replacement = part(0);
        for (const Use& use : uses_.of(first))
            if (use.op->is(Opcode::Index)) use.op->result()->replacement = part(use.op->operands[1]->integer);
    }

    /// A slot's vector frees its buffer as the scope ends, which one that is never deleted must not. The matrices of
    /// Eigen's solvers are such too, but they split into plain allocations.
    bool outlives_its_scope(const Value* address) const {
        const Type* type = address->type->element;
        const bool is_matrix = !type->is(TypeKind::Vector) && reaches(type, std::mem_fn(&Type::is_buffer));
        return contains(type, TypeKind::Vector) && !is_matrix &&
               std::ranges::none_of(uses_.of(address),
                                    [](const Use& use) { return use.op && use.op->is(Opcode::Free); });
    }

    bool split_storage(const Builder& builder, const Op* op) {
        Value* address = op->result();
        const Type* type = address->type->element;
        std::map<std::int64_t, Value*> parts;
        if (op->is(Opcode::Alloc)) {
            const Value* count = op->operands[0];
            if (!count->is_constant() || count->integer < 1 || !is_used_by_elements(address, count->integer) ||
                outlives_its_scope(address))
                return false;
            split_elements(builder, address, address->name, parts);
        } else if (const auto vector = vectors_.find(address); vector != vectors_.end()) {
            const Type* size = module_.types.size_type();
            vector->second = {builder.slot(module_.types.pointer(type->element), address->name), builder.slot(size),
                              builder.slot(size)};
            vector->second.size->hint = part_name(address->name, "size");
            vector->second.capacity->hint = part_name(address->name, "capacity");
            for (const Value* part : {vector->second.data, vector->second.size, vector->second.capacity})
                part->op->zeroed = true;
        } else if (type->is(TypeKind::Record) && is_used_by_parts(address)) {
            split_record(builder, address);
        } else if (type->is(TypeKind::Array) && is_used_by_parts(address)) {
            for (const Use& use : uses_.of(address)) split_elements(builder, use.op->result(), address->name, parts);
        } else {
            return false;
        }
        return true;
    }

    void rewrite_vector_op(const Builder& builder, const Op* op, const VectorParts& vector) {
        const std::array slots = {vector.data, vector.size, vector.capacity};
        switch (op->code) {
            case Opcode::VectorData: return replace(op->result(), builder.load(vector.data));
            case Opcode::VectorSize: return replace(op->result(), builder.load(vector.size));
            case Opcode::VectorCapacity: return replace(op->result(), builder.load(vector.capacity));
            case Opcode::VectorSetSize: return builder.store(vector.size, op->operands[1]);
            case Opcode::VectorAllocate:
                builder.store(vector.data,
                              builder.emit(Opcode::Alloc, {op->operands[1]}, vector.data->type->element)->result());
                return builder.store(vector.capacity, op->operands[1]);
            case Opcode::VectorRelease:
                builder.emit(Opcode::Free, {builder.load(vector.data)});
                for (Value* slot : slots) builder.store(slot, module_.zero(slot->type->element));
                return;
            default: {
                const VectorParts& other = vectors_.at(op->operands[1]);
                const std::array others = {other.data, other.size, other.capacity};
                for (std::size_t i = 0; i < slots.size(); ++i) {
                    Value* first = builder.load(slots.at(i));
                    builder.store(slots.at(i), builder.load(others.at(i)));
                    builder.store(others.at(i), first);
                }
            }
        }
    }

    /// Whether the operation is replaced.
    bool split(const Builder& builder, const Op* op) {
        if (is_address_step(op)) return op->result()->replacement != nullptr;
        if (op->is(Opcode::Free)) return resolve(op->operands[0])->defined_by(Opcode::Slot) != nullptr;
        if (op->is(Opcode::Slot) || op->is(Opcode::Alloc))
            return !op->zeroed && op->pool == 0 && split_storage(builder, op);
        if (!is_vector_op(op) || !vectors_.contains(op->operands[0])) return false;
        rewrite_vector_op(builder, op, vectors_.at(op->operands[0]));
        return true;
    }

    Module& module_;
    analysis::Uses uses_;
    std::unordered_map<const Value*, VectorParts> vectors_;
    bool changed_ = false;
};

}  // namespace

bool split_aggregates(Module& module, Function& function) {
    if (!Splitter(module, function.body).rewrite(function.body)) return false;
    resolve_all(function.body);
    return true;
}

}  // namespace adjoin::optimize
