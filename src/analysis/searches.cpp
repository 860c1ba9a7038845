#include "analysis/searches.h"

#include <algorithm>

#include "analysis/sums.h"

namespace adjoin::analysis {

using namespace ir;

bool Replacement::has_same_tests(const Replacement& other) const {
    return std::ranges::equal(forks, other.forks, [](const Fork& a, const Fork& b) {
        return a.op->operands[0] == b.op->operands[0] && a.arm == b.arm;
    });
}

Replacement replacement_of(const Op* loop, std::size_t number) {
    Replacement found = {{}, loop->next()[number]};
    for (Op* op = found.candidate->op; op && (op->is(Opcode::Select) || op->is(Opcode::If)); op = found.candidate->op) {
        const auto place =
            static_cast<std::size_t>(std::ranges::find(op->results, found.candidate) - op->results.begin());
        const auto arm = [&](std::size_t i) {
            return op->is(Opcode::If) ? op->regions[i]->yields[place] : op->operands[1 + i];
        };
        const std::size_t taken = arm(0) == loop->carried()[number] ? 1 : 0;
        if (arm(1 - taken) != loop->carried()[number]) break;
        found.forks.push_back({op, taken});
        found.candidate = arm(taken);
    }
    return found;
}

std::optional<Search> find_search(Op* loop, const Uses& uses) {
    std::vector<std::size_t> others;
    for (std::size_t i = 0; i < loop->results.size(); ++i)
        if (!is_sum(loop, i, uses)) others.push_back(i);
    if (others.size() != 2 || loop->descending) return std::nullopt;
    const Replacement key = replacement_of(loop, others[0]);
    const Replacement place = replacement_of(loop, others[1]);
    const Value* best = loop->carried()[others[0]];
    if (key.forks.empty() || !key.has_same_tests(place) || place.candidate != loop->index() ||
        loop->inits()[others[1]] != loop->operands[1] || !uses.of(loop->results[others[0]]).empty() ||
        uses.of(loop->carried()[others[1]]).size() != place.forks.size())
        return std::nullopt;

    // The last fork alone looks at the best so far. For fmin and fmax, anything beats a NaN.
    const Replacement::Fork& last = key.forks.back();
    const Value* test = last.op->operands[0];
    std::size_t readings = 1;
    if (last.arm != 0 || !last.op->is(Opcode::Select) || uses.of(test).size() != 2) return std::nullopt;
    if (const Op* either = test->defined_by(Opcode::Or)) {
        const Op* is_nan = either->operands[1]->defined_by(Opcode::Ne);
        if (!is_nan || is_nan->operands[0] != best || is_nan->operands[1] != best ||
            uses.of(is_nan->result()).size() != 1 || uses.of(either->operands[0]).size() != 1)
            return std::nullopt;
        test = either->operands[0];
        readings += 2;
    }
    const Op* order = test->op;
    if (!order || order->code < Opcode::Lt || order->code > Opcode::Ge ||
        uses.of(best).size() != readings + key.forks.size())
        return std::nullopt;
    const std::size_t side = order->operands[0] == best ? 1 : 0;
    if (order->operands[side] != key.candidate || order->operands[1 - side] != best) return std::nullopt;
    // Nothing else may see the running values.
    for (const Replacement* each : {&key, &place})
        for (const Replacement::Fork& fork : each->forks)
            if (fork.op->is(Opcode::Select) && uses.of(fork.op->result()).size() != 1) return std::nullopt;
    for (const std::size_t number : others)
        if (uses.of(loop->next()[number]).size() != 1) return std::nullopt;
    return Search{others[0], others[1], (order->code <= Opcode::Le) == (side == 0),
                  order->is(Opcode::Le) || order->is(Opcode::Ge)};
}

}  // namespace adjoin::analysis
