#include "autodiff/weights.h"

#include <algorithm>

#include "analysis/sums.h"
#include "ir/clone.h"

namespace adjoin::autodiff {
namespace {

using namespace ir;
using analysis::Use;

/// Each member gives null when the answer is not known before the loop.
class Weigher {
public:
    Weigher(const Builder& builder, const Op* loop, const analysis::Activity& activity, analysis::Effects& effects,
            const analysis::Uses& uses)
        : builder_(builder), loop_(loop), activity_(activity), effects_(effects), uses_(uses) {}

    Value* weight(const Value* value) {
        Value* total = builder_.module.zero(value->type);
        if (!activity_.is_active(value)) return total;
        if (--budget_ < 0) return nullptr;
        for (const Use& use : uses_.of(value)) {
            Value* part = weight(use, value->type);
            if (!part) return nullptr;
            total = builder_.binary(Opcode::Sum, total, part);
        }
        return total;
    }

private:
    /// The operation of a block that is, or holds, the loop; null if the block is not around the loop.
    const Op* loop_in(const Block* block) const {
        const Op* op = loop_;
        while (op && op->parent != block) op = op->parent->owner;
        return op;
    }

    Value* weight(const Use& use, const Type* type) {
        const Op* op = use.op;
        if (op && is_comparison(op->code)) return builder_.module.zero(type);
        if (!loop_in(use.block)) return nullptr;
        // Only the entry's first result has a seed.
        if (!op && !use.block->owner) return builder_.module.number(type, use.position == 0 ? 1 : 0);
        if (!op) return weight(use.block->owner->results[use.position]);
        if (op->is(Opcode::For)) {
            const std::size_t number = use.position - 2;
            return analysis::is_sum(op, number, uses_) ? weight(op->results[number]) : nullptr;
        }
        Value* outer = analysis::is_differentiable(op) ? weight(op->result()) : nullptr;
        if (!outer) return nullptr;
        switch (op->code) {
            case Opcode::Add: return outer;
            case Opcode::Sub: return use.position == 0 ? outer : builder_.negate(outer);
            case Opcode::Neg: return builder_.negate(outer);
            case Opcode::Cast: return builder_.cast(outer, type);
            case Opcode::Mul:
            case Opcode::Div: {
                Value* factor =
                    op->is(Opcode::Div) && use.position == 1 ? nullptr : early(op->operands[1 - use.position]);
                if (!factor) return nullptr;
                return builder_.binary(Opcode::Scale, outer,
                                       op->is(Opcode::Mul)
                                           ? factor
                                           : builder_.binary(Opcode::Div, builder_.module.number(type, 1), factor));
            }
            default: return nullptr;
        }
    }

    /// The value, computed before the loop.
    Value* early(Value* value) {
        const Op* op = value->op;
        if (!op) return value;
        const std::vector<Op*>& siblings = op->parent->ops;
        if (std::ranges::find(siblings, op) < std::ranges::find(siblings, loop_in(op->parent))) return value;
        const analysis::Footprint& whole = effects_.of(builder_.module.entry.function);
        const bool is_steady =
            info(op->code).effect == Effect::Reads && !whole.may_throw && !effects_.of(op).reads.overlaps(whole.writes);
        if (--budget_ < 0 || !(is_speculatable(op) || is_steady)) return nullptr;
        Cloner cloner(builder_.module);
        for (Value* operand : op->operands) {
            Value* known = early(operand);
            if (!known) return nullptr;
            cloner.map(operand, known);
        }
        builder_.append(cloner.clone(op));
        return cloner(value);
    }

    const Builder& builder_;
    const Op* loop_;
    const analysis::Activity& activity_;
    analysis::Effects& effects_;
    const analysis::Uses& uses_;
    int budget_ = 1000;
};

}  // namespace

Values weigh_sums(const Builder& builder, const Op* loop, const analysis::Activity& activity,
                  analysis::Effects& effects, const analysis::Uses& uses) {
    Weigher weigher(builder, loop, activity, effects, uses);
    Values weights;
    for (const Value* sum : loop->results)
        if (!weights.emplace_back(weigher.weight(sum))) return {};
    return weights;
}

}  // namespace adjoin::autodiff
