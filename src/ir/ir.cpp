#include "ir/ir.h"

#include <algorithm>
#include <set>
#include <sstream>
#include <utility>

namespace adjoin::ir {

Block* Value::block() const { return op ? op->parent : argument_of; }

Op* Value::defined_by(Opcode code) const { return op && op->is(code) ? op : nullptr; }

Value* Op::index() const { return body()->arguments.front(); }

std::span<Value*> Op::carried() const { return std::span(body()->arguments).last(results.size()); }

std::span<Value*> Op::next() const { return std::span(body()->yields).last(results.size()); }

Function* Module::add_function(const std::string& name, const Origin* origin) {
    Function& function = function_storage_.emplace_back();
    function.name = name;
    function.body = new_block();
    function.origin = origin;
    functions.push_back(&function);
    return &function;
}

Op* Module::new_op(Opcode code, const Origin* origin) {
    Op& op = ops_.emplace_back();
    op.code = code;
    op.origin = origin;
    return &op;
}

Value* Module::new_value(const Type* type, const std::string& name) {
    Value& value = values_.emplace_back();
    value.id = static_cast<int>(values_.size()) - 1;
    value.type = type;
    value.name = name;
    return &value;
}

Value* Module::add_result(Op* op, const Type* type, const std::string& name) {
    Value* value = new_value(type, name);
    value->op = op;
    op->results.push_back(value);
    return value;
}

Value* Module::add_argument(Block* block, const Type* type, const std::string& name) {
    Value* value = new_value(type, name);
    value->argument_of = block;
    block->arguments.push_back(value);
    return value;
}

Value* Module::integer(const Type* type, std::int64_t number) {
    if (type->is_int() && type->bits < 64) {
        const int spare = 64 - type->bits;
        const std::uint64_t shifted = static_cast<std::uint64_t>(number) << spare;
        number =
            type->is_signed ? static_cast<std::int64_t>(shifted) >> spare : static_cast<std::int64_t>(shifted >> spare);
    }
    Value*& value = integers_[{type, number}];
    if (!value) {
        value = new_value(type, "");
        value->integer = number;
    }
    return value;
}

Value* Module::real(const Type* type, long double number) {
    if (type->bits == 32) number = static_cast<float>(number);
    if (type->bits == 64) number = static_cast<double>(number);
    // Keyed by text, which tells the zeros apart and makes NaN equal to itself.
    std::ostringstream key;
    key << std::hexfloat << number;
    Value*& value = reals_[{type, key.str()}];
    if (!value) {
        value = new_value(type, "");
        value->real = number;
    }
    return value;
}

Value* Module::undefined(const Type* type) {
    Value*& value = undefined_[type];
    if (!value) {
        value = new_value(type, "");
        value->is_undefined = true;
    }
    return value;
}

const Origin* Module::new_origin(Location location) {
    return &origins_.emplace_back(Origin{&locations_.emplace_back(std::move(location)), nullptr});
}

const Origin* Module::inlined_at(const Origin* origin, const Origin* call) {
    if (!origin || !call) return origin ? origin : call;
    const Origin*& inlined = inlined_[{origin, call}];
    if (!inlined) inlined = &origins_.emplace_back(Origin{origin->location, inlined_at(origin->caller, call)});
    return inlined;
}

Value* resolve(Value* value) {
    while (value->replacement) value = value->replacement;
    return value;
}

void resolve_all(Values& values) {
    for (Value*& value : values) value = resolve(value);
}

void resolve_all(Block* block) {
    walk(block, [](Op* op) { for_each_use(op, [](Value*& value) { value = resolve(value); }); });
    resolve_all(block->yields);
}

void replace(Value* old_value, Value* new_value) {
    new_value = resolve(new_value);
    if (old_value == new_value) return;
    if (new_value->name.empty() && !new_value->is_constant()) new_value->name = old_value->name;
    old_value->replacement = new_value;
}

bool is_inside(const Block* block, const Op* op) {
    for (; block && block->owner; block = block->owner->parent)
        if (block->owner == op) return true;
    return false;
}

Block* outermost(Block* block) {
    while (block->owner) block = block->owner->parent;
    return block;
}

static void insert_at(const Op* op, std::ptrdiff_t offset, Block* from) {
    for (Op* moved : from->ops) moved->parent = op->parent;
    std::vector<Op*>& ops = op->parent->ops;
    ops.insert(std::ranges::find(ops, op) + offset, from->ops.begin(), from->ops.end());
    from->ops.clear();
}

void insert_before(const Op* op, Block* from) { insert_at(op, 0, from); }

void insert_after(const Op* op, Block* from) { insert_at(op, 1, from); }

Op* enclosing_loop(const Block* block) {
    for (; block && block->owner; block = block->owner->parent)
        if (block->owner->is_loop()) return block->owner;
    return nullptr;
}

bool is_speculatable(const Op* op) {
    if (op->is(Opcode::Cast)) return !(op->operands[0]->type->is_float() && op->result()->type->is_int());
    if (op->is(Opcode::Div) || op->is(Opcode::Rem))
        return op->result()->type->lane()->is_float() ||
               (op->operands[1]->is_constant() && op->operands[1]->integer > 0);
    return info(op->code).effect == Effect::None;
}

Value* base_of(Value* address) {
    while (address->op && is_address_step(address->op)) address = address->op->operands[0];
    return address;
}

std::vector<Hole> holes_of(const Op* op) {
    std::vector<Hole> holes;
    for (const char letter : op->text)
        if (is_hole(letter)) holes.push_back(static_cast<Hole>(letter));
    return holes;
}

std::size_t count_ops(const Block* block) {
    std::size_t count = 0;
    walk(block, [&](const Op*) { ++count; });
    return count;
}

static void collect_callees_first(Function* function, std::set<Function*>& seen, std::vector<Function*>& order) {
    if (!seen.insert(function).second) return;
    walk(function->body, [&](const Op* op) {
        if (op->callee) collect_callees_first(op->callee, seen, order);
    });
    order.push_back(function);
}

void prune_functions(Module& module) {
    std::set<Function*> seen;
    module.functions.clear();
    collect_callees_first(module.entry.function, seen, module.functions);
}

}  // namespace adjoin::ir
