#include <algorithm>
#include <optional>
#include <utility>

#include "ir/builder.h"
#include "optimize/passes.h"

namespace adjoin::optimize {
namespace {

using namespace ir;

/// By how much `value` exceeds `base`, if that is a small constant.
std::optional<std::int64_t> constant_offset(const Value* value, const Value* base) {
    constexpr std::int64_t small = 1 << 20;
    if (value == base) return 0;
    const Op* op = value->op;
    if (!op || !(op->is(Opcode::Add) || op->is(Opcode::Sub) || op->is(Opcode::Index)) || op->operands[0] != base)
        return std::nullopt;
    const Value* amount = op->operands[1];
    if (!amount->is_constant() || amount->integer > small || amount->integer < -small) return std::nullopt;
    return op->is(Opcode::Sub) ? -amount->integer : amount->integer;
}

bool same_expression(const Value* a, const Value* b) {
    if (a == b) return true;
    return a->op && b->op && a->op->code == b->op->code && a->type == b->type && a->op->code <= Opcode::Index &&
           !a->op->operands.empty() && !a->op->is(Opcode::Math) && info(a->op->code).effect == Effect::None &&
           std::ranges::equal(a->op->operands, b->op->operands, same_expression);
}

Opcode mirrored(Opcode comparison) {
    switch (comparison) {
        case Opcode::Lt: return Opcode::Gt;
        case Opcode::Le: return Opcode::Ge;
        case Opcode::Gt: return Opcode::Lt;
        case Opcode::Ge: return Opcode::Le;
        default: return comparison;
    }
}

/// A loop that goes on while `counter + lead` compares so with `limit`, and adds `step` to the counter.
struct Counter {
    std::size_t number;
    Value* carried;
    Value* first;
    Value* limit;
    Opcode comparison;
    std::int64_t step;
    std::int64_t lead;
};

std::optional<Counter> find_counter(Module& module, Op* loop) {
    const Op* test = loop->body()->yields[0]->op;
    if (!test || !is_comparison(test->code)) return std::nullopt;
    const std::size_t side = is_defined_in(test->operands[0], loop) ? 0 : 1;
    Value* limit = test->operands[1 - side];
    const Value* tested = test->operands[side];
    if (is_defined_in(limit, loop) || limit->type->is_float()) return std::nullopt;
    if (const Op* cast = tested->defined_by(Opcode::Cast); cast && tested->type->bits >= cast->operands[0]->type->bits)
        tested = cast->operands[0];
    for (std::size_t i = 0; i < loop->results.size(); ++i) {
        Value* carried = loop->carried()[i];
        if (!carried->type->is_pointer() && (!carried->type->is_int() || carried->type->bits < 32)) continue;
        const auto step = constant_offset(loop->next()[i], carried);
        const auto ahead = constant_offset(tested, carried);
        if (!step || !ahead || *step == 0) continue;
        // The test before the first iteration must be the same one.
        const Builder scratch(module, module.new_block());
        Value* start = scratch.cast(scratch.offset(loop->inits()[i], *ahead - *step), limit->type);
        if (same_expression(loop->operands[0], side == 0 ? scratch.binary(test->code, start, limit)
                                                         : scratch.binary(test->code, limit, start)))
            return Counter{i,     carried,       loop->inits()[i], limit, side == 0 ? test->code : mirrored(test->code),
                           *step, *ahead - *step};
    }
    return std::nullopt;
}

bool can_count(const Counter& counter) {
    const Type* type = counter.carried->type;
    const bool ascends = counter.step > 0;
    const bool is_unit = counter.step == 1 || counter.step == -1;
    if (counter.comparison == Opcode::Ne) {
        if (!is_unit || type != counter.limit->type || (type->is_int() && !type->is_signed && type->bits < 64))
            return false;
    } else if (counter.comparison != (ascends ? Opcode::Lt : Opcode::Gt) &&
               counter.comparison != (ascends ? Opcode::Le : Opcode::Ge)) {
        return false;
    }
    if (type->is_pointer()) return is_unit;
    if (ascends) return true;
    if (type != counter.limit->type) return false;
    // Counting down, an unsigned counter may mean to wrap.
    const bool is_strict = counter.comparison != Opcode::Ge;
    return type->is_signed ||
           (is_unit && is_strict && (counter.lead == 0 || (counter.lead == 1 && counter.limit->equals(0))));
}

/// The range [low, high) that the new loop's index visits.
std::pair<Value*, Value*> range_of(const Builder& builder, const Counter& counter, Value* runs) {
    Module& module = builder.module;
    const Type* type = counter.carried->type;
    const std::int64_t inclusive = counter.comparison == Opcode::Le || counter.comparison == Opcode::Ge ? 1 : 0;
    if (type->is_pointer()) {
        Value* distance = counter.step > 0 ? builder.binary(Opcode::Distance, counter.limit, counter.first)
                                           : builder.binary(Opcode::Distance, counter.first, counter.limit);
        return {module.zero(distance->type), builder.offset(distance, inclusive - counter.lead * counter.step)};
    }
    Value* limit = builder.cast(counter.limit, type);
    Value* low = counter.step > 0 ? counter.first : builder.offset(limit, 1 - inclusive - counter.lead);
    Value* high = counter.step > 0 ? builder.offset(limit, inclusive - counter.lead) : builder.offset(counter.first, 1);
    const std::int64_t stride = std::abs(counter.step);
    const bool starts_at_a_count =
        counter.first->is_constant() && counter.first->integer + counter.lead >= 0 && !counter.limit->type->is_signed;
    const bool may_wrap = counter.step > 0 && !type->is_signed && (counter.lead != 0 || stride != 1);
    if (may_wrap || (type != counter.limit->type && !starts_at_a_count)) high = builder.select(runs, high, low);
    if (stride == 1) return {low, high};
    return {module.zero(type), builder.binary(Opcode::Div, builder.offset(builder.sub(high, low), stride - 1),
                                              module.integer(type, stride))};
}

bool turn_into_for(const Builder& builder, Op* loop) {
    const auto counter = find_counter(builder.module, loop);
    if (!counter || !can_count(*counter)) return false;
    const auto [low, high] = range_of(builder, *counter, loop->operands[0]);
    const bool is_the_index = counter->carried->type->is_int() && std::abs(counter->step) == 1;
    // The counter's name now belongs to the index alone.
    for (Value* other : {counter->first, loop->results[counter->number], loop->next()[counter->number]})
        if (other->op && other->name == counter->carried->name) other->name.clear();
    Block* body = loop->body();
    loop->code = Opcode::For;
    loop->descending = is_the_index && counter->step < 0;
    loop->operands[0] = high;
    loop->operands.insert(loop->operands.begin(), low);
    body->yields.erase(body->yields.begin());
    builder.module.add_argument(body, low->type,
                                is_the_index && !counter->carried->name.empty() ? counter->carried->name : "i");
    std::ranges::rotate(body->arguments, body->arguments.end() - 1);
    return true;
}

/// `start` after `count` applications of an addition, subtraction or index.
Value* advanced(const Builder& builder, const Op* step, Value* start, Value* count) {
    if (!step->is(Opcode::Index))
        return builder.binary(step->code, start, builder.mul(builder.cast(count, start->type), step->operands[1]));
    const Type* offset = builder.module.types.offset_type();
    Value* amount = builder.cast(step->operands[1], offset);
    return builder.index(start, builder.mul(builder.cast(count, offset), amount));
}

/// Replaces each integer or pointer that moves by a fixed step with a formula in the loop's index.
bool close_counters(const Builder& builder, Op* loop) {
    bool changed = false;
    Value* low = loop->operands[0];
    Value* high = loop->operands[1];
    for (std::size_t i = loop->results.size(); i-- > 0;) {
        Value* carried = loop->carried()[i];
        const Op* step = loop->next()[i]->op;
        if (carried->type->is_float() || !step ||
            !(step->is(Opcode::Add) || step->is(Opcode::Sub) || step->is(Opcode::Index)))
            continue;
        if (step->operands[0] != carried || is_defined_in(step->operands[1], loop) || !carried->type->is_scalar())
            continue;
        Value* runs = builder.binary(Opcode::Lt, low, high);
        Value* trips = builder.select(runs, builder.sub(high, low), builder.module.zero(low->type));
        replace(loop->results[i], advanced(builder, step, loop->inits()[i], trips));

        const std::vector<Op*> rest = std::exchange(loop->body()->ops, {});
        const Builder inside(builder.module, loop->body(), loop->origin);
        Value* done =
            loop->descending ? inside.sub(inside.offset(high, -1), loop->index()) : inside.sub(loop->index(), low);
        carried->replacement = advanced(inside, step, loop->inits()[i], done);
        for (Op* op : rest) inside.append(op);
        remove_carried(loop, i);
        changed = true;
    }
    return changed;
}

bool rewrite(Module& module, Block* block) {
    bool changed = false;
    Builder builder(module, block);
    for (Op* op : std::exchange(block->ops, {})) {
        resolve_all(op->operands);
        for (Block* region : op->regions) changed = rewrite(module, region) || changed;
        builder.origin = op->origin;
        builder.reverses = op->reverses;
        if (op->is(Opcode::While)) changed = turn_into_for(builder, op) || changed;
        if (op->is(Opcode::For) && !op->in_lanes) changed = close_counters(builder, op) || changed;
        builder.append(op);
    }
    resolve_all(block->yields);
    return changed;
}

}  // namespace

bool count_loops(Module& module, Function& function) {
    const bool changed = rewrite(module, function.body);
    resolve_all(function.body);
    return changed;
}

}  // namespace adjoin::optimize
