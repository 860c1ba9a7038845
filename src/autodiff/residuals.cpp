#include "autodiff/residuals.h"

#include <algorithm>
#include <ranges>

#include "ir/clone.h"

namespace adjoin::autodiff {

using namespace ir;

void insert_before(const Op* op, Block* from) {
    for (Op* moved : from->ops) moved->parent = op->parent;
    std::vector<Op*>& ops = op->parent->ops;
    ops.insert(std::ranges::find(ops, op), from->ops.begin(), from->ops.end());
    from->ops.clear();
}

void Residuals::open(Block* forward, Block* reverse) {
    Builder builder(module_, module_.new_block(), forward->owner ? forward->owner->origin : nullptr);
    builder.reverses = true;
    mirrors_.emplace(forward, Mirror{reverse, builder, {}});
}

const Builder* Residuals::prologue(const Block* forward) const {
    const auto found = mirrors_.find(forward);
    return found == mirrors_.end() ? nullptr : &found->second.prologue;
}

void Residuals::close(Block* forward) {
    const Mirror& mirror = mirrors_.at(forward);
    const std::vector<Op*>& first = mirror.prologue.block->ops;
    for (Op* op : first) op->parent = mirror.reverse;
    mirror.reverse->ops.insert(mirror.reverse->ops.begin(), first.begin(), first.end());
    const Builder builder(module_, forward, mirror.prologue.origin);
    for (Value* value : std::views::reverse(mirror.pushed)) builder.emit(Opcode::Push, {value});
    mirrors_.erase(forward);
}

/// Whether the value can be had again without storing anything more in each iteration of its loop.
bool Residuals::is_cheap(const Value* value, int depth) const {
    constexpr int deepest = 8;
    const Op* op = value->op;
    if (!op || depth > deepest || op->is(Opcode::Math) || (op->is(Opcode::Div) && value->type->is_float()))
        return false;
    if (info(op->code).effect > Effect::Traps && !repeatable_.contains(op)) return false;
    // Addresses tend to share their indices and bases, so those are the better things to store.
    if (is_address_step(op) && depth == 0) return true;
    return std::ranges::all_of(op->operands, [&](const Value* operand) {
        return !mirrors_.contains(operand->block()) || recovered_.contains(operand) ||
               enclosing_loop(operand->block()) != enclosing_loop(op->parent) || is_cheap(operand, depth + 1);
    });
}

Value* Residuals::recover(Value* value) {
    const auto found = mirrors_.find(value->block());
    if (found == mirrors_.end()) return value;
    if (const auto known = recovered_.find(value); known != recovered_.end()) return known->second;
    Mirror& mirror = found->second;
    const Op* owner = value->block()->owner;
    Value* result = nullptr;
    if (is_cheap(value, 0)) {
        result = recompute(value, mirror);
    } else if (owner && owner->is(Opcode::For)) {
        result = store_in_array(value, mirror);
    } else if (owner && owner->is(Opcode::If)) {
        result = recover(hand_out(value));
    } else {
        mirror.pushed.push_back(value);
        result = mirror.prologue.emit(Opcode::Pop, {}, value->type)->result();
        result->name = value->name;
    }
    return recovered_[value] = result;
}

Value* Residuals::recompute(Value* value, Mirror& mirror) {
    Op* copy = Cloner(module_).clone(value->op);
    for (Value*& operand : copy->operands) operand = recover(operand);
    copy->reverses = true;
    if (info(copy->code).effect == Effect::Reads) copy->read_only = true;
    mirror.prologue.append(copy);
    return copy->result();
}

Value* Residuals::store_in_array(Value* value, Mirror& mirror) {
    const Op* loop = value->block()->owner;
    Value* low = loop->operands[0];
    Value* high = loop->operands[1];
    const Builder before(module_, module_.new_block(), loop->origin);
    // As a signed number, the count of a loop that does not run is negative rather than huge.
    const Type* counting = low->type->is_signed || low->equals(0) ? low->type : module_.types.offset_type();
    Value* end = before.cast(high, counting);
    Value* array =
        before.emit(Opcode::Reserve, {before.sub(end, before.cast(low, counting))}, module_.types.pointer(value->type))
            ->result();
    const Value* named =
        value->op && value->name.empty() && value->op->is(Opcode::Load) ? base_of(value->op->operands[0]) : value;
    array->name = named->name.starts_with("saved") ? named->name
                  : named->name.empty()            ? "saved"
                                                   : "saved_" + named->name;
    insert_before(loop, before.block);

    const Builder forward(module_, loop->body(), value->op ? value->op->origin : loop->origin);
    forward.store(forward.index(array, forward.sub(loop->index(), low)), value);

    Value* saved = recover(array);
    Value* first = recover(low);
    Value* loaded =
        mirror.prologue.load(mirror.prologue.index(saved, mirror.prologue.sub(recover(loop->index()), first)));
    loaded->op->read_only = true;
    loaded->name = value->name;
    return loaded;
}

Value* Residuals::hand_out(Value* value) {
    Op* branch = value->block()->owner;
    for (Block* region : branch->regions)
        region->yields.push_back(region == value->block() ? value : module_.undefined(value->type));
    return module_.add_result(branch, value->type, value->name);
}

}  // namespace adjoin::autodiff
