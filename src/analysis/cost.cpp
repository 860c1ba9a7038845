#include "analysis/cost.h"

#include <algorithm>
#include "analysis/extents.h"

namespace adjoin::analysis {

using namespace ir;

namespace {

class Estimator {
public:
    Estimator(const Module& module, const Op* loop, const Places& live, const Activity& activity, Effects& effects)
        : loop_(loop),
          live_(live),
          written_(effects.of(module.entry.function).writes),
          activity_(activity),
          effects_(effects) {}

    StepCost visit(const Block* block) {
        StepCost cost;
        for (const Op* op : block->ops) {
            for (const Block* region : op->regions) add(cost, visit(region), op->is_loop() ? trips_of(op) : 0.5);
            if (op->callee) add(cost, of(op->callee), 1);
            if (op->is(Opcode::Store) && effects_.of(op).writes.overlaps(live_)) ++cost.saved;
            if (op->is(Opcode::Foreign) || op->is(Opcode::Matrix)) cost.work += call_cost;
            if (op->results.size() != 1 || !is_differentiable(op)) continue;
            cost.work += op->is(Opcode::Math) ? call_cost : op->is(Opcode::Div) ? 4 : op->is(Opcode::Scale) ? 3 : 1;
            for (const Value* value : needed_by(op))
                if (is_stored(value, block) && counted_.insert(value).second) ++cost.residuals;
        }
        return cost;
    }

private:
    static constexpr double call_cost = 20;

    static double trips_of(const Op* loop) {
        const bool is_fixed =
            loop->is(Opcode::For) && loop->operands[0]->is_constant() && loop->operands[1]->is_constant();
        return is_fixed ? static_cast<double>(
                              std::max<std::int64_t>(loop->operands[1]->integer - loop->operands[0]->integer, 0))
                        : 100;
    }

    static void add(StepCost& total, const StepCost& part, double times) {
        total.residuals += times * part.residuals;
        total.saved += times * part.saved;
        total.work += times * part.work;
    }

    StepCost of(const Function* callee) {
        if (functions_.emplace(callee, StepCost()).second) functions_[callee] = visit(callee->body);
        return functions_[callee];
    }

    Values needed_by(const Op* op) const {
        if (!activity_.is_active(op->result())) return {};
        if (op->is(Opcode::Math)) return {op->operands[0]};
        if (!op->is(Opcode::Mul) && !op->is(Opcode::Scale) && !op->is(Opcode::Div)) return {};
        Values needed;
        if (activity_.is_active(op->operands[0])) needed.push_back(op->operands[1]);
        if (activity_.is_active(op->operands[1])) needed.push_back(op->operands[0]);
        return needed;
    }

    bool is_stored(const Value* value, const Block* user) const {
        if (!value->op || enclosing_loop(value->block()) != enclosing_loop(user) || value->op == loop_) return false;
        return !value->defined_by(Opcode::Load) || effects_.of(value->op).reads.overlaps(written_);
    }

    const Op* loop_;
    const Places& live_;
    const Places& written_;
    const Activity& activity_;
    Effects& effects_;
    std::set<const Value*> counted_;
    std::map<const Function*, StepCost> functions_;
};

}  // namespace

StepCost estimate_step(const Module& module, const Op* loop, const Places& live, const Activity& activity,
                       Effects& effects) {
    StepCost cost = Estimator(module, loop, live, activity, effects).visit(loop->body());
    bool is_one_sweep = loop->is(Opcode::For);
    bool writes = false;
    walk(loop->body(), [&](const Op* op) {
        const Op* element = op->is(Opcode::Store) ? op->operands[0]->defined_by(Opcode::Index) : nullptr;
        const auto line =
            element && loop->is(Opcode::For) ? Polynomial(element->operands[1]).linear_in(loop->index()) : std::nullopt;
        const bool moves_on = line && line->first != Polynomial();
        is_one_sweep = is_one_sweep && !op->is_loop() && !op->callee && (!op->is(Opcode::Store) || moves_on);
        writes = writes || op->is(Opcode::Store);
    });
    cost.grows = !is_one_sweep || (!writes && cost.residuals != 0);
    return cost;
}

}  // namespace adjoin::analysis
