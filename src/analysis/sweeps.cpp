#include "analysis/sweeps.h"

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/extents.h"
#include "analysis/steps.h"

namespace adjoin::analysis {

using namespace ir;

namespace {

/// The values that can differ from one iteration to the next.
class Changes {
public:
    Changes(Op* loop, const std::map<const Value*, bool>& exits, const PointsTo& points_to)
        : loop_(loop), exits_(exits), points_to_(points_to), own_(private_objects(loop, points_to)) {
        // Buffers that trade places are seen to by taking several steps.
        for (const Value* argument : loop->body()->arguments)
            if (!argument->type->is_pointer()) values_.insert(argument);
        for (bool grew = true; grew;) {
            const std::size_t known = values_.size() + objects_.size();
            walk(loop->body(), [&](Op* op) { visit(op); });
            grew = values_.size() + objects_.size() > known;
        }
    }

    bool differs(const Value* value) const { return values_.contains(value) && !exits_.contains(value); }
    bool is_shared(const Op* store) const { return !std::ranges::includes(own_, points_to_.of(store->operands[0])); }

    /// Whether a branch or a loop can run its regions another way in another iteration.
    bool steers(const Op* op) const {
        if (op->is(Opcode::While)) return differs(op->body()->yields.front());
        return differs(op->operands[0]) || (op->is(Opcode::For) && differs(op->operands[1]));
    }

    bool is_steered(const Block* block) const {
        return block->owner != loop_ && (steers(block->owner) || is_steered(block->owner->parent));
    }

private:
    void visit(Op* op) {
        const auto reads_changes = [&](const Value* operand) {
            return differs(operand) ||
                   ((op->is(Opcode::Load) || op->is(Opcode::Foreign)) &&
                    std::ranges::any_of(points_to_.of(operand), [&](int object) { return objects_.contains(object); }));
        };
        if (op->is(Opcode::Store) &&
            (is_shared(op) || is_steered(op->parent) || std::ranges::any_of(op->operands, reads_changes)))
            objects_.insert(points_to_.of(op->operands[0]).begin(), points_to_.of(op->operands[0]).end());
        if (!op->regions.empty()) {
            for_each_flow(op, [&](const Value* from, const Value* to) {
                if (differs(from)) values_.insert(to);
            });
            if (op->is(Opcode::For) && steers(op)) values_.insert(op->index());
        }
        if (op->regions.empty() ? std::ranges::any_of(op->operands, reads_changes) : steers(op))
            values_.insert(op->results.begin(), op->results.end());
    }

    const Op* loop_;
    const std::map<const Value*, bool>& exits_;
    const PointsTo& points_to_;
    ObjectSet own_;
    std::set<const Value*> values_;
    std::set<int> objects_;
};

bool is_same_place(Value* a, Value* b) {
    if (a == b) return true;
    if (!a->op || !b->op || !is_address_step(a->op) || a->op->code != b->op->code || a->op->field != b->op->field)
        return false;
    return is_same_place(a->op->operands[0], b->op->operands[0]) &&
           (!a->op->is(Opcode::Index) || Polynomial(a->op->operands[1]) == Polynomial(b->op->operands[1]));
}

bool always_stores(const Block* block, Value* address) {
    return std::ranges::any_of(block->ops, [&](const Op* op) {
        if (op->is(Opcode::Store)) return is_same_place(op->operands[0], address);
        return op->is(Opcode::If) &&
               std::ranges::all_of(op->regions, [&](const Block* arm) { return always_stores(arm, address); });
    });
}

}  // namespace

std::optional<Obstacle> find_partial_sweep(Op* loop, const std::map<const Value*, bool>& exits,
                                           const PointsTo& points_to) {
    const Changes changes(loop, exits, points_to);
    std::optional<Obstacle> found;
    walk(loop->body(), [&](const Op* op) {
        if (found || !op->is(Opcode::Store) || !op->operands[1]->type->is_float() || !changes.is_shared(op)) return;
        const Block* certain = op->parent;
        while (changes.is_steered(certain)) certain = certain->owner->parent;
        if (changes.differs(op->operands[0]) || !always_stores(certain, op->operands[0]))
            found = {
                "each iteration must update all the unknowns, but whether or where this one is written depends on the "
                "iteration",
                op->origin};
    });
    return found;
}

}  // namespace adjoin::analysis
