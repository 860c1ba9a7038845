#include "autodiff/saves.h"

#include <algorithm>
#include <tuple>

#include "analysis/extents.h"
#include "ir/builder.h"

namespace adjoin::autodiff {
namespace {

using namespace ir;
using analysis::Polynomial;

bool is_whole_object(const Value* address) {
    while (address->defined_by(Opcode::Field)) address = address->op->operands[0];
    return address->is_reference || address->defined_by(Opcode::Slot) || address->defined_by(Opcode::Global);
}

/// Whether every iteration runs to its end, so that the whole range exists.
bool runs_through(const Op* loop) {
    bool holds = loop->is(Opcode::For) && loop->plan == LoopPlan::Store;
    walk(loop->body(),
         [&](const Op* op) { holds = holds && !op->callee && !op->may_throw && !op->is(Opcode::CheckIndex); });
    return holds;
}

class Saver {
public:
    explicit Saver(Module& module) : module_(module) {}

    void insert(const Save& save) {
        const Op* before = save.write;
        if (is_whole_object(save.address))
            while (before->parent->owner && before->parent->owner->plan == LoopPlan::Store &&
                   !is_defined_in(save.address, before->parent->owner) && enclosing_loop(before->parent))
                before = before->parent->owner;
        if (before == save.write && insert_range(save)) return;
        if (!done_.emplace(before->parent, save.address, save.function).second) return;
        const Builder builder(module_, module_.new_block(), save.write->origin);
        builder.runtime(save.function, {save.address});
        insert_before(before, builder.block);
    }

private:
    bool insert_range(const Save& save) {
        constexpr std::int64_t widest_stride = 4;
        const Op* loop = save.write->parent->owner;
        if (!loop || !runs_through(loop)) return false;
        Value* element = save.address;
        while (save.may_widen && element->defined_by(Opcode::Field)) element = element->op->operands[0];
        const Type* type = element->type->element;
        if (element != save.address &&
            (contains(type, TypeKind::Pointer) || contains(type, TypeKind::Vector) || contains(type, TypeKind::Opaque)))
            return false;
        Polynomial offset;
        Value* base = element;
        for (; base->defined_by(Opcode::Index) && is_defined_in(base, loop); base = base->op->operands[0])
            offset = offset + Polynomial(base->op->operands[1]);
        const auto line = offset.linear_in(loop->index());
        if (!line || is_defined_in(base, loop) || line->second.depends_on(loop)) return false;
        const std::int64_t stride = line->first.constant().value_or(0);
        if (stride == 0 || std::abs(stride) > (save.may_widen ? widest_stride : 1)) return false;

        const Builder builder(module_, module_.new_block(), save.write->origin);
        const Polynomial low(loop->operands[0]);
        const Polynomial last = Polynomial(loop->operands[1]) - Polynomial(1);
        const Polynomial first = line->first * (stride > 0 ? low : last) + line->second;
        const Polynomial count = Polynomial(std::abs(stride)) * (last - low) + Polynomial(1);
        Builder guard = builder;
        guard.if_then(builder.binary(Opcode::Lt, loop->operands[0], loop->operands[1]), [&] {
            Value* start = guard.index(base, first.build(guard));
            guard.runtime(save.function, {start, count.build(guard)});
        });
        insert_before(loop, builder.block);
        return true;
    }

    Module& module_;
    std::set<std::tuple<const Block*, const Value*, std::string>> done_;
};

}  // namespace

void insert_saves(Module& module, const std::vector<Save>& saves) {
    Saver saver(module);
    for (const Save& save : saves) saver.insert(save);
}

}  // namespace adjoin::autodiff
