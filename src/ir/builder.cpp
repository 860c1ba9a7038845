#include "ir/builder.h"
#include "ir/matrix_rules.h"

#include <utility>

namespace adjoin::ir {

void Builder::append(Op* op) const {
    op->parent = block;
    block->ops.push_back(op);
}

Op* Builder::emit(Opcode code, Values operands, const Type* type) const {
    Op* op = module.new_op(code, origin);
    op->operands = std::move(operands);
    op->reverses = reverses;
    if (type) module.add_result(op, type);
    append(op);
    return op;
}

Value* Builder::compute(Opcode code, Values operands, const Type* type) const {
    Op candidate;
    candidate.code = code;
    candidate.operands = std::move(operands);
    if (Value* folded = fold(*this, candidate, type)) return folded;
    return emit(code, std::move(candidate.operands), type)->result();
}

Value* Builder::binary(Opcode code, Value* a, Value* b) const {
    if (code == Opcode::Distance) return compute(code, {a, b}, module.types.offset_type());
    if (!is_comparison(code)) return compute(code, {a, b}, a->type);
    const Type* truth = module.types.boolean();
    return compute(code, {a, b},
                   a->type->is(TypeKind::Lanes) ? module.types.lanes(truth, static_cast<int>(a->type->length)) : truth);
}

Value* Builder::offset(Value* a, std::int64_t amount) const {
    if (a->type->is_pointer()) return index(a, module.integer(module.types.offset_type(), amount));
    return amount < 0 ? sub(a, module.integer(a->type, -amount)) : add(a, module.integer(a->type, amount));
}

Value* Builder::math(MathFunction function, Values operands) const {
    const Type* type = operands.front()->type;
    Op* op = emit(Opcode::Math, std::move(operands), type);
    op->math = function;
    return op->result();
}

Value* Builder::slot(const Type* type, const std::string& name) const {
    Value* address = emit(Opcode::Slot, {}, module.types.pointer(type))->result();
    address->name = name;
    return address;
}

Value* Builder::field(Value* record, std::size_t number) const {
    Op* op = emit(Opcode::Field, {record}, module.types.pointer(record->type->element->fields.at(number).type));
    op->field = number;
    return op->result();
}

Value* Builder::decay(Value* array) const {
    return emit(Opcode::Decay, {array}, module.types.pointer(array->type->element->element))->result();
}

Value* Builder::size_of(const Type* type, std::int64_t parsed_size) const {
    const std::string spelling = type->is_pointer() ? "void*" : type->is_scalar() ? type->name : type->spelling;
    if (spelling.empty() || type->is_private) return nullptr;
    Op* op = emit(Opcode::SizeOf, {}, module.types.size_type());
    op->text = spelling;
    op->field = static_cast<std::size_t>(parsed_size);
    return op->result();
}

Value* Builder::vector_data(Value* vector) const {
    return emit(Opcode::VectorData, {vector}, module.types.pointer(vector->type->element->element))->result();
}

Value* Builder::vector_size(Value* vector) const {
    return emit(Opcode::VectorSize, {vector}, module.types.size_type())->result();
}

Op* Builder::matrix(std::string_view rule, Values operands, const Type* result) const {
    Op* op = emit(Opcode::Matrix, std::move(operands), result);
    op->rule = find_matrix_rule(rule);
    op->text = rule;
    op->roles = op->rule->roles;
    return op;
}

Value* Builder::runtime(const std::string& function, Values operands, const Type* result) const {
    Op* op = emit(Opcode::Runtime, std::move(operands), result);
    op->text = function;
    return result ? op->result() : nullptr;
}

Block* Builder::region(const std::function<void()>& fill) {
    Block* fresh = module.new_block();
    Block* outer = std::exchange(block, fresh);
    const Origin* outer_origin = origin;
    fill();
    block = outer;
    origin = outer_origin;
    return fresh;
}

Op* Builder::structured(Opcode code, Values operands, const std::vector<Block*>& regions) const {
    Op* op = emit(code, std::move(operands));
    op->regions = regions;
    for (Block* nested : regions) nested->owner = op;
    const Values& yields = regions.front()->yields;
    for (std::size_t i = code == Opcode::While ? 1 : 0; i < yields.size(); ++i) module.add_result(op, yields[i]->type);
    return op;
}

Op* Builder::if_then(Value* condition, const std::function<void()>& then) {
    Block* taken = region(then);
    return structured(Opcode::If, {condition}, {taken, module.new_block()});
}

Value* Builder::choose(Value* condition, const std::function<Value*()>& then,
                       const std::function<Value*()>& otherwise) {
    std::vector<Block*> regions;
    for (const auto* branch : {&then, &otherwise})
        regions.push_back(region([&] {
            Value* value = (*branch)();
            block->yields = {value};
        }));
    return structured(Opcode::If, {condition}, regions)->result();
}

Op* Builder::for_each(Value* low, Value* high, const std::function<void(Value*)>& body) {
    Block* nested = region([&] { body(module.add_argument(block, low->type, "i")); });
    return structured(Opcode::For, {low, high}, {nested});
}

Value* add_carried(Module& module, Op* loop, Value* init, const std::string& name) {
    Value* argument = module.add_argument(loop->body(), init->type, name);
    loop->operands.push_back(init);
    loop->body()->yields.push_back(argument);
    module.add_result(loop, init->type, name);
    return argument;
}

void remove_carried(Op* op, std::size_t number) {
    const auto from_end = static_cast<std::ptrdiff_t>(op->results.size() - number);
    const auto remove = [&](Values& values) { values.erase(values.end() - from_end); };
    for (Block* region : op->regions) remove(region->yields);
    if (op->is_loop()) {
        remove(op->operands);
        remove(op->body()->arguments);
    }
    remove(op->results);
}

}  // namespace adjoin::ir
