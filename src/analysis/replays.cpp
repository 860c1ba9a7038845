#include "analysis/replays.h"

#include <algorithm>

#include "analysis/aliases.h"
#include "analysis/extents.h"

namespace adjoin::analysis {

using namespace ir;

namespace {

/// Whether the load is the first half of an update `a[i] = f(a[i])`, in a loop that visits each element once.
bool reads_before_update(const Op* load, const Op* store, const Block* step) {
    const Op* loop = store->parent->owner;
    if (load->parent != store->parent || load->operands[0] != store->operands[0] || store->parent == step ||
        !loop->is(Opcode::For) || enclosing_loop(loop->parent) != enclosing_loop(step))
        return false;
    const Op* element = store->operands[0]->defined_by(Opcode::Index);
    if (!element || is_defined_in(element->operands[0], loop)) return false;
    const auto line = Polynomial(element->operands[1]).linear_in(loop->index());
    const std::vector<Op*>& ops = store->parent->ops;
    return line && line->first.constant().value_or(0) != 0 && !line->second.depends_on(loop) &&
           std::ranges::find(ops, load) < std::ranges::find(ops, store);
}

}  // namespace

Replay::Replay(const Block* step, Effects& effects) : step_(step), effects_(effects) {
    walk(step, [&](const Op* op) {
        positions_[op] = ops_.size();
        if (op->regions.empty() && !is_pure(op)) ops_.push_back(op);
    });
}

std::span<const Op* const> Replay::after(const Op* op) const {
    for (const Op* outer = op; outer->parent != step_; outer = outer->parent->owner)
        if (outer->parent->owner->is_loop()) op = outer->parent->owner;
    return std::span(ops_).subspan(positions_.at(op));
}

bool Replay::is_unread(const Op* store) const {
    const Places& written = effects_.of(store).writes;
    return std::ranges::all_of(after(store), [&](const Op* op) {
        if (!effects_.of(op).reads.overlaps(written)) return true;
        return op->is(Opcode::Load) &&
               (are_separate(op->operands[0], store->operands[0], step_) || reads_before_update(op, store, step_));
    });
}

bool Replay::is_lasting(const Op* load) const {
    const Places& read = effects_.of(load).reads;
    // On replay, a pool frees nothing, but it may hand the memory out again.
    bool is_freed = false;
    return std::ranges::all_of(after(load), [&](const Op* op) {
        if (is_freed && (op->callee || op->is(Opcode::Alloc))) return false;
        if (op->is_dropped_on_replay || !effects_.of(op).writes.overlaps(read)) return true;
        if (op->is(Opcode::Free) && op->pool != 0)
            return is_freed = !enclosing_loop(op->parent) || enclosing_loop(op->parent) == step_->owner;
        return op->is(Opcode::Store) && are_separate(load->operands[0], op->operands[0], step_);
    });
}

}  // namespace adjoin::analysis
