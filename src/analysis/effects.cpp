#include "analysis/effects.h"

#include <algorithm>
#include <ranges>
#include "ir/matrix_rules.h"

namespace adjoin::analysis {

using namespace ir;

namespace {

bool merge(Footprint& into, const Footprint& from) {
    const std::size_t before = into.reads.size() + into.writes.size();
    const bool gains_a_flag = (from.may_throw && !into.may_throw) || (from.may_free && !into.may_free);
    into.may_free = into.may_free || from.may_free;
    into.reads.add(from.reads);
    into.writes.add(from.writes);
    into.may_throw = into.may_throw || from.may_throw;
    return gains_a_flag || into.reads.size() + into.writes.size() != before;
}

}  // namespace

bool Places::overlaps(const Places& other) const {
    if (size() > other.size()) return other.overlaps(*this);
    return std::ranges::any_of(places_, [&](const auto& place) {
        const auto first = other.places_.lower_bound({place.first, nullptr});
        if (first == other.places_.end() || first->first != place.first) return false;
        return !place.second || !first->second || other.places_.contains(place);
    });
}

ObjectSet Places::objects() const {
    ObjectSet objects;
    for (const auto& place : places_) objects.insert(place.first);
    return objects;
}

Effects::Effects(const Module& module, const PointsTo& points_to) : points_to_(points_to) {
    for (const Function* function : module.functions)
        walk(function->body, [&, &total = functions_[function]](const Op* op) { merge(total, direct(op)); });
    for (bool changed = true; changed;) {
        changed = false;
        for (const Function* function : module.functions)
            walk(function->body, [&](const Op* op) {
                if (op->callee && op->callee != function)
                    changed = merge(functions_[function], functions_[op->callee]) || changed;
            });
    }
}

void Effects::add(Places& places, const ObjectSet& objects, const Type* type) const {
    for (const int number : objects) {
        const Object& object = points_to_.object(number);
        if (!object.read_only)
            places.add(object.is_outside() && !object.is_unaliased ? PointsTo::outside : number, type);
    }
}

Places Effects::written_at(const Value* address, const Op* op) const {
    Places places;
    add(places, op->is(Opcode::Foreign) ? points_to_.written_by(op) : points_to_.of(address),
        op->is(Opcode::Foreign) ? nullptr : address->type->element);
    return places;
}

Footprint Effects::direct(const Op* op) const {
    Footprint footprint;
    const auto access = [&](Places& places, const Value* address) {
        add(places, points_to_.of(address), address->type->element);
    };
    const Effect effect = info(op->code).effect;
    if (effect == Effect::Reads) access(footprint.reads, op->operands[0]);
    if (effect != Effect::Writes || op->is(Opcode::Rewind) || op->is(Opcode::Runtime)) return footprint;
    if (op->is(Opcode::Foreign)) {
        add(footprint.reads, points_to_.read_by(op), nullptr);
        add(footprint.writes, points_to_.written_by(op), nullptr);
        footprint.may_throw = true;
        footprint.may_free = footprint.writes.size() > 0;
        return footprint;
    }
    for (const MatrixArgument& argument : matrix_arguments(op)) {
        if (argument.is_read()) access(footprint.reads, argument.first());
        if (argument.is_written()) access(footprint.writes, argument.first());
    }
    if (op->is(Opcode::Store) || is_vector_op(op))
        access(footprint.writes, op->operands[0]);
    else if (op->is(Opcode::Free))
        add(footprint.writes, points_to_.of(op->operands[0]), nullptr);
    else
        footprint.may_throw = true;
    footprint.may_free = op->is(Opcode::Free) || op->is(Opcode::VectorRelease) || op->is(Opcode::VectorSetSize);
    if (op->is(Opcode::VectorSwap)) access(footprint.writes, op->operands[1]);
    if (op->is(Opcode::VectorRelease) || op->is(Opcode::VectorSetSize))
        add(footprint.writes, points_to_.held_at(op->operands[0]), nullptr);
    return footprint;
}

const Footprint& Effects::of(const Op* op) {
    if (op->callee) return of(op->callee);
    if (const auto known = ops_.find(op); known != ops_.end()) return known->second;
    Footprint footprint = direct(op);
    for (const Block* region : op->regions)
        for (const Op* nested : region->ops) merge(footprint, of(nested));
    return ops_[op] = std::move(footprint);
}

const Places& Effects::writes_after(const Op* op, const Block* scope) {
    if (const auto known = later_.find({op, scope}); known != later_.end()) return *known->second;
    const Block* block = op->parent;
    Places later;
    if (block != scope) {
        later = writes_after(block->owner, scope);
        if (block->owner->is_loop()) later.add(of(block->owner).writes);
    }
    const Places* shared = &later_storage_.emplace_back(later);
    for (const Op* each : std::views::reverse(block->ops)) {
        later_[{each, scope}] = shared;
        later.add(of(each).writes);
        if (later.size() != shared->size()) shared = &later_storage_.emplace_back(later);
    }
    return *later_.at({op, scope});
}

}  // namespace adjoin::analysis
