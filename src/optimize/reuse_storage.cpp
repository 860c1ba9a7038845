// Note [Live ranges]
// The entry's own arrays, shadows and residuals live in the arena. Each is reserved just before its first use, which
// for most shadows is in the reverse sweep, and handed back after its last, if a later one can then take its place.
// A use is any operation on a pointer that may lead to it, so aliases keep it alive. If its address is ever stored, it
// stays to the end.
#include <algorithm>
#include <utility>

#include "analysis/points_to.h"
#include "ir/builder.h"
#include "optimize/passes.h"

namespace adjoin::optimize {

using namespace ir;

namespace {

struct LiveRange {
    Op* reserve;
    std::size_t first = SIZE_MAX;
    std::size_t last = 0;
    bool escapes = false;
};

std::map<int, LiveRange> find_live_ranges(const Module& module) {
    const analysis::PointsTo points_to(module);
    const Block* body = module.entry.function->body;
    std::map<int, LiveRange> ranges;
    for (Op* op : body->ops)
        if (op->is(Opcode::Reserve) && !op->operands[0]->is_constant() &&
            !contains(op->result()->type->element, TypeKind::Vector) &&
            !contains(op->result()->type->element, TypeKind::Opaque))
            ranges.emplace(*points_to.of(op->result()).begin(), LiveRange{op});
    const auto for_each_range = [&](const Value* value, const std::function<void(LiveRange&)>& visit) {
        for (const int object : points_to.of(value))
            if (const auto found = ranges.find(object); found != ranges.end()) visit(found->second);
    };
    for (std::size_t position = 0; position < body->ops.size(); ++position)
        walk(body->ops[position], [&](Op* op) {
            for_each_use(op, [&](const Value* value) {
                for_each_range(value, [&](LiveRange& range) {
                    range.first = std::min(range.first, position);
                    range.last = position;
                });
            });
        });
    walk(module, [&](const Op* op) {
        const bool keeps_address = op->is(Opcode::Push) || op->is(Opcode::Runtime) || op->is(Opcode::Foreign) ||
                                   is_cell(op) || op->is(Opcode::OpenSums) || op->is(Opcode::AddNearby);
        for (std::size_t i = op->is(Opcode::Store) ? 1 : 0;
             i < op->operands.size() && (keeps_address || op->is(Opcode::Store)); ++i)
            for_each_range(op->operands[i], [](LiveRange& range) { range.escapes = true; });
    });
    std::erase_if(ranges, [](const auto& entry) { return entry.second.escapes || entry.second.first == SIZE_MAX; });
    return ranges;
}

/// Moves each address that is computed from a reserved array down to its first use.
void sink_addresses(Block* body) {
    std::map<const Value*, Op*> waiting;
    std::vector<Op*> ops;
    const std::function<void(const Value*)> place = [&](const Value* value) {
        const auto found = waiting.find(value);
        if (found == waiting.end()) return;
        Op* op = found->second;
        waiting.erase(found);
        std::ranges::for_each(op->operands, place);
        ops.push_back(op);
    };
    for (Op* op : body->ops) {
        const bool is_shadow = op->is(Opcode::Reserve) && op->zeroed;
        if (is_shadow || (is_address_step(op) && waiting.contains(op->operands[0]))) {
            waiting.emplace(op->result(), op);
            continue;
        }
        walk(op, [&](Op* nested) { for_each_use(nested, place); });
        ops.push_back(op);
    }
    std::ranges::for_each(body->yields, place);
    body->ops = ops;
}

}  // namespace

void reuse_storage(Module& module) {
    Block* body = module.entry.function->body;
    sink_addresses(body);
    const std::map<int, LiveRange> ranges = find_live_ranges(module);
    std::size_t earliest_end = SIZE_MAX;
    std::size_t latest_start = 0;
    for (const auto& entry : ranges) {
        earliest_end = std::min(earliest_end, entry.second.last);
        latest_start =
            std::max(latest_start,
                     static_cast<std::size_t>(std::ranges::find(body->ops, entry.second.reserve) - body->ops.begin()));
    }
    std::multimap<std::size_t, const Op*> endings;
    std::set<const Op*> takers;
    for (const auto& entry : ranges) {
        takers.insert(entry.second.reserve);
        if (entry.second.last < latest_start) endings.emplace(entry.second.last, entry.second.reserve);
    }
    Builder builder(module, body);
    std::size_t position = 0;
    for (Op* op : std::exchange(body->ops, {})) {
        op->recycles = takers.contains(op) && position > earliest_end;
        builder.append(op);
        builder.reverses = op->reverses;
        for (auto [ending, end] = endings.equal_range(position++); ending != end; ++ending)
            builder.runtime("recycle", {ending->second->result(), ending->second->operands[0]});
    }
}

}  // namespace adjoin::optimize
