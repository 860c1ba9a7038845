#include "analysis/points_to.h"

#include <algorithm>

namespace adjoin::analysis {

using namespace ir;

PointsTo::PointsTo(const Module& module) : objects_(1), targets_(module.value_count()) {
    int number = 0;
    for (const Value* parameter : module.entry.function->body->arguments) {
        if (parameter->type->is_pointer()) targets_[parameter->id] = {add_object({.parameter = number})};
        ++number;
    }
    walk(module, [&](Op* op) { seed(op); });
    do {
        changed_ = false;
        walk(module, [&](Op* op) { propagate(op); });
    } while (changed_);
}

int PointsTo::add_object(Object object) {
    objects_.push_back(object);
    return object_count() - 1;
}

void PointsTo::seed(Op* op) {
    if (info(op->code).effect == Effect::Creates) targets_[op->result()->id] = {add_object({.site = op})};
    if (op->is(Opcode::VectorAllocate)) buffers_[op] = add_object({.site = op});
    if (op->is(Opcode::Pop) || op->is(Opcode::CellToRead) || op->is(Opcode::CellToWrite))
        targets_[op->result()->id] = {outside};
    if (op->is(Opcode::Global)) {
        if (!globals_.contains(op->text)) globals_[op->text] = add_object({.read_only = op->read_only});
        targets_[op->result()->id] = {globals_[op->text]};
    }
}

void PointsTo::add(ObjectSet& to, const ObjectSet& from) {
    const std::size_t before = to.size();
    if (&to != &from) to.insert(from.begin(), from.end());
    changed_ = changed_ || to.size() != before;
}

void PointsTo::hold(const Value* address, const ObjectSet& targets) {
    for (const int holder : of(address))
        add(contents_[{object(holder).is_outside() ? outside : holder, address->type->element}], targets);
}

void PointsTo::propagate(Op* op) {
    for_each_flow(op, [&](const Value* from, const Value* to) {
        if (to->type->is_pointer()) add(targets_[to->id], of(from));
    });
    const Values& in = op->operands;
    if (is_address_step(op)) add(targets_[op->result()->id], of(in[0]));
    if (op->is(Opcode::VectorData) || (op->is(Opcode::Load) && op->result()->type->is_pointer()))
        add(targets_[op->result()->id], held_at(in[0]));
    if (op->is(Opcode::Store) && in[1]->type->is_pointer()) hold(in[0], of(in[1]));
    if (op->is(Opcode::VectorAllocate)) hold(in[0], {buffers_.at(op)});
    if (op->is(Opcode::VectorSwap)) {
        hold(in[0], held_at(in[1]));
        hold(in[1], held_at(in[0]));
    }
}

const ObjectSet& PointsTo::of(const Value* pointer) const {
    static const ObjectSet nothing;
    return pointer->is_constant() ? nothing : targets_.at(pointer->id);
}

ObjectSet PointsTo::held_at(const Value* address) const {
    ObjectSet held;
    for (const int holder : of(address)) {
        const bool is_outside = object(holder).is_outside();
        if (is_outside) held.insert(holder);
        if (const auto found = contents_.find({is_outside ? outside : holder, address->type->element});
            found != contents_.end())
            held.insert(found->second.begin(), found->second.end());
    }
    return held;
}

bool PointsTo::may_be_outside(const Value* pointer) const {
    return std::ranges::any_of(of(pointer), [&](int target) { return object(target).is_outside(); });
}

}  // namespace adjoin::analysis
