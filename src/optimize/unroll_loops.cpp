// A loop over the three or four parts of a small array hides that they are separate values, and stands in the way of
// lanes in the loop around it.
#include <utility>

#include "ir/builder.h"
#include "ir/clone.h"
#include "optimize/passes.h"

namespace adjoin::optimize {
namespace {

using namespace ir;

bool is_tiny(const Op* loop) {
    constexpr std::uint64_t most_trips = 4;
    constexpr std::size_t most_ops = 250;
    if (!loop->is(Opcode::For) || !loop->operands[0]->is_constant() || !loop->operands[1]->is_constant()) return false;
    const std::uint64_t trips =
        static_cast<std::uint64_t>(loop->operands[1]->integer) - static_cast<std::uint64_t>(loop->operands[0]->integer);
    bool is_plain = trips <= most_trips && trips * count_ops(loop->body()) <= most_ops;
    walk(loop->body(), [&](const Op* op) {
        is_plain = is_plain && !op->is_loop() && !op->callee && !op->is(Opcode::Foreign) && !op->is(Opcode::Matrix);
    });
    return is_plain;
}

bool unroll(Module& module, Block* block, bool is_in_loop) {
    bool changed = false;
    const Builder builder(module, block);
    for (Op* op : std::exchange(block->ops, {})) {
        if (op->plan == LoopPlan::Store)
            for (Block* region : op->regions) changed = unroll(module, region, is_in_loop || op->is_loop()) || changed;
        if (!is_in_loop || op->plan != LoopPlan::Store || !is_tiny(op)) {
            builder.append(op);
            continue;
        }
        Values carried(op->inits().begin(), op->inits().end());
        const std::int64_t low = op->operands[0]->integer;
        const std::int64_t high = op->operands[1]->integer;
        for (std::int64_t done = 0; done < high - low; ++done) {
            Cloner cloner(module);
            cloner.map(op->index(), module.integer(op->index()->type, op->descending ? high - 1 - done : low + done));
            for (std::size_t i = 0; i < carried.size(); ++i) cloner.map(op->carried()[i], resolve(carried[i]));
            carried = cloner.clone_into(op->body(), block);
        }
        for (std::size_t i = 0; i < carried.size(); ++i) replace(op->results[i], carried[i]);
        changed = true;
    }
    return changed;
}

}  // namespace

bool unroll_loops(Module& module) {
    bool changed = false;
    for (const Function* function : module.functions) {
        changed = unroll(module, function->body, false) || changed;
        resolve_all(function->body);
    }
    return changed;
}

}  // namespace adjoin::optimize
