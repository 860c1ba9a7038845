// Appends operations to a block, folding those whose result is already known.
#pragma once

#include <functional>

#include "ir/ir.h"

namespace adjoin::ir {

class Builder {
public:
    Builder(Module& in, Block* at, const Origin* from = nullptr) : module(in), block(at), origin(from) {}

    Module& module;
    Block* block;
    const Origin* origin;
    /// Marks new operations as part of the reverse sweep.
    bool reverses = false;

    void append(Op* op) const;
    /// A new operation that is not folded. It has one result if `type` is not null.
    Op* emit(Opcode code, Values operands, const Type* type = nullptr) const;
    /// A new operation with one result, or the value that it folds to.
    Value* compute(Opcode code, Values operands, const Type* type) const;

    Value* binary(Opcode code, Value* a, Value* b) const;
    Value* add(Value* a, Value* b) const { return binary(Opcode::Add, a, b); }
    Value* sub(Value* a, Value* b) const { return binary(Opcode::Sub, a, b); }
    Value* mul(Value* a, Value* b) const { return binary(Opcode::Mul, a, b); }
    /// Adds a small number to an integer or a pointer.
    Value* offset(Value* a, std::int64_t amount) const;
    Value* negate(Value* a) const { return compute(Opcode::Neg, {a}, a->type); }
    Value* invert(Value* a) const { return compute(Opcode::Not, {a}, a->type); }
    Value* select(Value* condition, Value* a, Value* b) const {
        return compute(Opcode::Select, {condition, a, b}, a->type);
    }
    Value* cast(Value* a, const Type* to) const { return compute(Opcode::Cast, {a}, to); }
    Value* math(MathFunction function, Values operands) const;

    Value* slot(const Type* type, const std::string& name = "") const;
    Value* index(Value* pointer, Value* by) const { return compute(Opcode::Index, {pointer, by}, pointer->type); }
    Value* field(Value* record, std::size_t number) const;
    Value* decay(Value* array) const;
    /// Null if generated code cannot name the type.
    Value* size_of(const Type* type, std::int64_t parsed_size) const;
    Value* vector_data(Value* vector) const;
    Value* vector_size(Value* vector) const;
    /// Gives its result, or null.
    Value* runtime(const std::string& function, Values operands, const Type* result = nullptr) const;
    /// A `matrix` operation with the rule's own roles.
    Op* matrix(std::string_view rule, Values operands, const Type* result = nullptr) const;
    Value* load(Value* address) const { return emit(Opcode::Load, {address}, address->type->element)->result(); }
    void store(Value* address, Value* value) const { emit(Opcode::Store, {address, value}); }

    /// Fills a new block by running `fill` with this builder pointing at it.
    Block* region(const std::function<void()>& fill);
    /// An operation with the given regions; it has a result for each value that they hand on.
    Op* structured(Opcode code, Values operands, const std::vector<Block*>& regions) const;
    Op* if_then(Value* condition, const std::function<void()>& then);
    Value* choose(Value* condition, const std::function<Value*()>& then, const std::function<Value*()>& otherwise);
    Op* for_each(Value* low, Value* high, const std::function<void(Value*)>& body);
};

/// Adds a carried value to a loop. Returns the argument that holds it; the caller sets `next().back()`.
Value* add_carried(Module& module, Op* loop, Value* init, const std::string& name);

/// Removes a result of a loop or an `if`, with the arguments and yields that lead to it.
void remove_carried(Op* op, std::size_t number);

/// A simpler value for an operation that is not yet in a block, or null. May append other operations.
Value* fold(const Builder& builder, const Op& op, const Type* type);

}  // namespace adjoin::ir
