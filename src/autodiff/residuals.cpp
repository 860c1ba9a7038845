#include "autodiff/residuals.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "ir/clone.h"
#include "ir/names.h"

namespace adjoin::autodiff {

using namespace ir;

/// Whether a loop keeps one record for each iteration, which reads best. An innermost loop may run in
/// lanes, which need an array for each value.
static bool keeps_records(const Op* loop) {
    for (const Op* outer = loop; outer; outer = enclosing_loop(outer->parent))
        if (reverses_in_place(outer->plan)) return false;
    bool is_simple = true;
    walk(loop->body(), [&](const Op* op) { is_simple = is_simple && !op->is_loop() && !op->callee; });
    return !is_simple;
}

/// A name that no other residual of the block has, which the value takes too.
static std::string distinct_name(Value* value, std::map<std::string, int>& taken) {
    std::string name = suggest_name(value);
    const int earlier = taken[name]++;
    if (name.empty() || earlier == 0) return name;
    name += static_cast<char>('b' + std::min(earlier - 1, 'z' - 'b'));
    name.insert(name.size() - 1, "_");
    return (value->name.empty() ? value->hint : value->name) = name;
}

void Residuals::open(Block* forward, Block* reverse) {
    Builder builder(module_, module_.new_block());
    builder.reverses = true;
    mirrors_.emplace(forward, Mirror{reverse, builder, {}, {}});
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
    const Builder builder(module_, forward);
    for (Value* value : std::views::reverse(mirror.pushed)) {
        Op* push = builder.emit(Opcode::Push, {value});
        push->field = static_cast<std::size_t>(value->id);
        explain(push, value);
    }
    mirrors_.erase(forward);
}

bool Residuals::can_recompute(const Value* value) const {
    const Op* op = value->op;
    if (!op || !op->note.empty() || op->is(Opcode::Math) || (op->is(Opcode::Div) && value->type->is_float()))
        return false;
    return is_pure(op) || shadows_.repeatable.contains(op);
}

/// What would have to be stored in each iteration of the value's loop, were the value recomputed.
void Residuals::collect_leaves(Value* value, int depth, std::set<const Value*>& leaves) const {
    constexpr int deepest = 8;
    for (Value* operand : value->op->operands) {
        if (leaves.size() > 1) return;
        if (!mirrors_.contains(operand->block()) || recovered_.contains(operand)) continue;
        if (enclosing_loop(operand->block()) != enclosing_loop(value->block())) continue;
        if (depth < deepest && can_recompute(operand))
            collect_leaves(operand, depth + 1, leaves);
        else
            leaves.insert(operand);
    }
}

/// Storing one operand in place of the value costs no more, and others may share it. A truth value is smaller, though.
bool Residuals::is_cheap(Value* value) const {
    if (!can_recompute(value)) return false;
    if (is_address_step(value->op)) return true;
    std::set<const Value*> leaves;
    collect_leaves(value, 0, leaves);
    return leaves.size() <= (value->type->is(TypeKind::Bool) ? 0U : 1U);
}

Value* Residuals::recover(Value* value) {
    const auto found = mirrors_.find(value->block());
    if (found == mirrors_.end()) return value;
    if (const auto known = recovered_.find(value); known != recovered_.end()) return known->second;
    Mirror& mirror = found->second;
    const Op* owner = value->block()->owner;
    Value* result = nullptr;
    if (is_cheap(value)) {
        result = recompute(value, mirror);
    } else if (owner && owner->is(Opcode::For)) {
        result = store_in_array(value, mirror);
    } else if (owner && owner->is(Opcode::If) && !pushes(owner)) {
        result = recover(hand_out(value));
    } else {
        mirror.pushed.push_back(value);
        result = mirror.prologue.emit(Opcode::Pop, {}, value->type)->result();
        // This pairs it with its push.
        result->op->field = static_cast<std::size_t>(value->id);
        result->name = value->name;
        result->hint = suggest_name(value);
    }
    return recovered_[value] = result;
}

Value* Residuals::recompute(Value* value, Mirror& mirror) {
    Op* copy = Cloner(module_).clone(value->op);
    for (Value*& operand : copy->operands) operand = recover(operand);
    copy->reverses = true;
    copy->source = std::exchange(copy->origin, nullptr);
    if (const std::string name = suggest_name(value); value->type->is_float() && !name.empty())
        copy->note = copy->is(Opcode::Load) ? "reads '" + name + "' again, because nothing overwrites it"
                                            : "recomputes '" + name + "', which is cheap";
    if (info(copy->code).effect == Effect::Reads) copy->read_only = true;
    mirror.prologue.append(copy);
    return copy->result();
}

Value* Residuals::reserve(const Op* loop, const Type* element, const std::string& name) {
    Value* low = loop->operands[0];
    const Builder before(module_, module_.new_block(), loop->origin);
    // As a signed number, the count of a loop that does not run is negative rather than huge.
    const Type* counting = low->type->is_signed || low->equals(0) ? low->type : module_.types.offset_type();
    Value* end = before.cast(loop->operands[1], counting);
    Value* count = before.sub(end, before.cast(low, counting));
    Value* array = before.emit(Opcode::Reserve, {count}, module_.types.pointer(element))->result();
    array->name = name;
    insert_before(loop, before.block);
    return array;
}

Value* Residuals::store_in_array(Value* value, Mirror& mirror) {
    const Op* loop = value->block()->owner;
    const std::string name = distinct_name(value, mirror.names);
    if (!mirror.record && keeps_records(loop)) {
        const Location* where = user_location(loop->origin);
        const std::string line = where ? std::to_string(where->line) : "";
        mirror.record = module_.types.declare(TypeKind::Record, "Saved" + line);
        mirror.record->holds_residuals = true;
        mirror.records = reserve(loop, mirror.record, "saved" + line);
    }
    if (mirror.record) mirror.record->fields.push_back({name, value->type});
    Value* array = mirror.record ? mirror.records
                                 : reserve(loop, value->type,
                                           name.starts_with("saved") ? name
                                           : name.empty()            ? "saved"
                                                                     : "saved_" + name);
    const std::size_t field = mirror.record ? mirror.record->fields.size() - 1 : 0;
    const auto place = [&](const Builder& builder, Value* first, Value* index, Value* low) {
        Value* element = builder.index(first, builder.sub(index, low));
        return mirror.record ? builder.field(element, field) : element;
    };
    const Builder forward(module_, loop->body());
    explain(forward.emit(Opcode::Store, {place(forward, array, loop->index(), loop->operands[0]), value}), value);

    Value* saved = recover(array);
    Value* low = recover(loop->operands[0]);
    Value* loaded = mirror.prologue.load(place(mirror.prologue, saved, recover(loop->index()), low));
    loaded->op->read_only = true;
    loaded->name = value->name;
    loaded->hint = name;
    return loaded;
}

Value* Residuals::hand_out(Value* value) {
    Op* branch = value->block()->owner;
    for (Block* region : branch->regions)
        region->yields.push_back(region == value->block() ? value : module_.undefined(value->type));
    Value* result = module_.add_result(branch, value->type, value->name);
    result->hint = suggest_name(value);
    handed_out_[result] = value;
    return result;
}

bool Residuals::pushes(const Op* branch) const {
    const Block* block = branch->parent;
    while (block->owner && block->owner->is(Opcode::If)) block = block->owner->parent;
    return mirrors_.contains(block) && !(block->owner && block->owner->is(Opcode::For));
}

void Residuals::explain(Op* store, const Value* value) const {
    while (handed_out_.contains(value)) value = handed_out_.at(value);
    const Op* op = value->op ? value->op : value->argument_of->owner;
    const std::string name = suggest_name(value);
    std::string reason = "recomputing it would need more to be stored";
    if (!value->op || op->is_loop()) reason = "it changes from one iteration to the next";
    if (op && (op->callee || op->is(Opcode::Math) || op->is(Opcode::Div))) reason = "it is costly to recompute";
    if (op && op->is(Opcode::Foreign)) reason = "its call runs only once";
    if (op && op->is(Opcode::Detach) && !op->note.empty()) reason = op->note;
    if (op && info(op->code).effect == Effect::Creates) reason = "it is made anew each time";
    if (op && info(op->code).effect == Effect::Reads)
        reason = shadows_.may_overlap.contains(op) ? "it may be overwritten; `restrict` or --no-alias would save this, "
                                                     "if another parameter does the writing"
                                                   : "it is overwritten";
    const std::string what = value->type->is(TypeKind::Bool) ? "the outcome of a test"
                             : value->type->is_pointer()     ? "an address"
                             : name.empty()                  ? "a value"
                                                             : "'" + name + "'";
    store->note = "stores " + what + ", because " + reason;
    store->source = op ? op->origin : nullptr;
}

}  // namespace adjoin::autodiff
