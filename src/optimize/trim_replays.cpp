// A step that runs again needs only the stores that its reverse comes to read, and saves only what those overwrite.
#include <algorithm>

#include "analysis/replays.h"
#include "optimize/passes.h"

namespace adjoin::optimize {

using namespace ir;

namespace {

/// The block in which a loop with snapshots runs a step again and reverses it.
Block* replayed_step(const Op* loop) {
    for (const Op* op : loop->body()->ops)
        if (const Op* test = op->is(Opcode::If) ? op->operands[0]->defined_by(Opcode::Runtime) : nullptr;
            test && test->text == "journal().reverses")
            return op->body();
    return loop->body();
}

}  // namespace

bool trim_replays(Module& module) {
    std::vector<Block*> steps;
    walk(module, [&](const Op* op) {
        if (op->plan == LoopPlan::Snapshots && op->reverses) steps.push_back(replayed_step(op));
    });
    if (steps.empty()) return false;
    const analysis::PointsTo points_to(module);
    analysis::Effects effects(module, points_to);
    std::vector<const Op*> dropped;
    for (const Block* step : steps) {
        const analysis::Replay replay(step, effects);
        analysis::Places written;
        walk(step, [&](const Op* op) {
            if (op->is(Opcode::Store) && op->is_replayed && replay.is_unread(op))
                dropped.push_back(op);
            else if (op->regions.empty())
                written.add(effects.of(op).writes);
        });
        walk(step, [&](const Op* op) {
            if (!op->is(Opcode::Runtime) || !op->text.starts_with("journal().save")) return;
            // A range of records may stand for writes to their fields.
            const analysis::ObjectSet objects = written.objects();
            if (std::ranges::none_of(effects.written_at(op->operands[0], op).objects(),
                                     [&](int object) { return objects.contains(object); }))
                dropped.push_back(op);
        });
    }
    for (const Op* op : dropped) std::erase(op->parent->ops, op);
    return !dropped.empty();
}

}  // namespace adjoin::optimize
