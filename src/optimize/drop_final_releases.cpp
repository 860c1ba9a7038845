// What the entry frees after its last use of it need not be freed by hand: the arena and the vectors' own destructors
// do that. Until then the reverse sweep can read it again.
#include <algorithm>

#include "analysis/steps.h"
#include "optimize/passes.h"

namespace adjoin::optimize {

using namespace ir;

bool drop_final_releases(Module& module) {
    const analysis::PointsTo points_to(module);
    const analysis::ObjectSet visible = analysis::visible_objects(module, points_to);
    const auto only_releases = [&](Op* top) {
        bool holds = true;
        analysis::walk_with_callees(top, [&](const Op* op) {
            const bool releases = (op->is(Opcode::Free) || op->is(Opcode::VectorRelease)) &&
                                  std::ranges::none_of(points_to.of(op->operands[0]),
                                                       [&](int object) { return visible.contains(object); });
            holds = holds && (releases || info(op->code).effect != Effect::Writes);
        });
        return holds;
    };
    bool changed = false;
    const std::function<void(Block*)> drop = [&](Block* block) {
        std::erase_if(block->ops, [&](const Op* op) {
            std::ranges::for_each(op->regions, drop);
            const bool is_dropped =
                op->is(Opcode::Free) || op->is(Opcode::VectorRelease) || (op->callee && op->results.empty());
            changed = changed || is_dropped;
            return is_dropped;
        });
    };
    // The end of the function: all that follows the last operation which allocates or writes.
    Block tail;
    std::vector<Op*>& ops = module.entry.function->body->ops;

    auto start = ops.end();
    const auto allocates = [](Op* top) {
        bool found = false;
        analysis::walk_with_callees(top, [&](const Op* op) { found = found || op->is(Opcode::Alloc); });
        return found;
    };
    while (start != ops.begin() && only_releases(start[-1]) && !allocates(start[-1])) --start;
    tail.ops.assign(start, ops.end());
    ops.erase(start, ops.end());
    drop(&tail);
    ops.insert(ops.end(), tail.ops.begin(), tail.ops.end());
    return changed;
}

}  // namespace adjoin::optimize
