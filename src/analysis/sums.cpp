#include "analysis/sums.h"

#include <algorithm>
#include <set>

namespace adjoin::analysis {

using namespace ir;

namespace {

/// The values that hold the running sum after a use of it; nothing if the use is not allowed.
Values successors(const Use& use) {
    const Op* op = use.op ? use.op : use.block->owner;
    const std::size_t count = use.op ? op->operands.size() : use.block->yields.size();
    const std::size_t leading = count - op->results.size();
    if (op->is_loop() || (op->is(Opcode::If) && !use.op)) {
        if (use.position < leading) return {};
        const std::size_t number = use.position - leading;
        if (op->is(Opcode::If)) return {op->results[number]};
        return {op->carried()[number], op->results[number]};
    }
    const bool adds = op->is(Opcode::Add) || op->is(Opcode::Sum) || (op->is(Opcode::Sub) && use.position == 0);
    return adds || (op->is(Opcode::Select) && use.position > 0) ? op->results : Values();
}

}  // namespace

bool is_sum(const Op* loop, std::size_t number, const Uses& uses) {
    Value* start = loop->carried()[number];
    if (!start->type->is_float() && !start->type->is_int()) return false;
    std::set<const Value*> chain = {start};
    for (Values pending = {start}; !pending.empty();) {
        const Value* link = pending.back();
        pending.pop_back();
        for (const Use& use : uses.of(link)) {
            const Values next = successors(use);
            const bool closes = !use.op && use.block == loop->body();
            if (next.empty() || (closes && next.front() != start)) return false;
            for (Value* value : next)
                if (!closes && chain.insert(value).second) pending.push_back(value);
        }
    }
    // Each link takes the running sum exactly once, on every path.
    bool holds = chain.contains(loop->next()[number]);
    walk(loop->body(), [&](Op* op) {
        if (op->callee) return;
        for_each_flow(op, [&](const Value* from, const Value* to) {
            holds = holds && (!chain.contains(to) || chain.contains(from));
        });
        if (op->is(Opcode::Add) || op->is(Opcode::Sum))
            holds = holds && !(chain.contains(op->operands[0]) && chain.contains(op->operands[1]));
    });
    return holds;
}

}  // namespace adjoin::analysis
