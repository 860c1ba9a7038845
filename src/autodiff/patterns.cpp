#include "autodiff/patterns.h"

#include <algorithm>

#include "analysis/activity.h"
#include "autodiff/partials.h"
#include "ir/matrix_rules.h"

namespace adjoin::autodiff {
namespace {

using namespace ir;

const std::string two_holes = {'(', static_cast<char>(Hole::Value), ',', ' ', static_cast<char>(Hole::Value), ')'};

Value* join(const Builder& builder, Value* a, Value* b, const Type* type) {
    if (a->equals(0)) std::swap(a, b);
    if ((b->equals(0) || a == b) && (a->type == type || a->equals(0))) return builder.cast(a, type);
    Op* op = builder.emit(Opcode::Foreign, {a, b}, type);
    op->text = "adjoin::sweeps::join<" + type->name + ">" + two_holes;
    return op->result();
}

void meet(const Builder& builder, Value* a, Value* b) {
    if (!a->equals(0) && !b->equals(0))
        builder.emit(Opcode::Foreign, {a, b})->text = "adjoin::sweeps::meet" + two_holes;
}

/// A formula that is only looked at.
Value* slope_of(Module& module, const Op* op, std::size_t operand) {
    return partial(Builder(module, module.new_block()), op, operand, std::identity());
}

/// Whether a partial of `op` varies smoothly with one of that operation's operands.
bool varies_with(Module& module, const Value* slope, const Op* op, const Value* operand) {
    if (slope == operand || slope == op->result()) return true;
    const Op* step = slope->op;
    if (!step || std::ranges::count(op->operands, slope) > 0 || !analysis::is_differentiable(step) ||
        step->is(Opcode::Cast))
        return false;
    for (std::size_t i = 0; i < step->operands.size(); ++i)
        if (!slope_of(module, step, i)->equals(0) && varies_with(module, step->operands[i], op, operand)) return true;
    return false;
}

void for_each_set(Builder& builder, const MatrixArgument& view, Value* first,
                  const std::function<void(Value*)>& visit) {
    Value* zero = builder.module.zero(view.rows()->type);
    builder.if_then(builder.binary(Opcode::Ne, first, builder.module.zero(first->type)), [&] {
        builder.for_each(zero, view.columns(), [&](Value* column) {
            builder.for_each(zero, view.rows(), [&](Value* row) {
                Value* down = builder.mul(row, view.row_step());
                visit(builder.index(first, builder.add(down, builder.mul(column, view.column_step()))));
            });
        });
    });
}

}  // namespace

Value* trace_operation(const Builder& builder, const Op* op, const std::function<Value*(const Value*)>& set_of,
                       bool is_second_order) {
    const Values& in = op->operands;
    const Type* type = op->result()->type;
    Value* set = builder.module.zero(type);
    if (op->is(Opcode::Cast)) return join(builder, set_of(in[0]), set, type);
    // Both arms, so that the pattern changes less often.
    if (op->is(Opcode::Select)) return join(builder, set_of(in[1]), set_of(in[2]), type);
    for (std::size_t i = 0; i < in.size(); ++i) {
        const Value* slope = slope_of(builder.module, op, i);
        if (slope->equals(0)) continue;
        set = join(builder, set, set_of(in[i]), type);
        for (std::size_t j = 0; is_second_order && j <= i; ++j)
            if (varies_with(builder.module, slope, op, in[j])) meet(builder, set_of(in[i]), set_of(in[j]));
    }
    return set;
}

void trace_matrix(Builder& builder, const Op* op, const Values& sets, bool is_second_order) {
    const std::vector<MatrixArgument> arguments = matrix_arguments(op);
    const Type* type = (*std::ranges::find_if(sets, std::identity()))->type->element;
    Value* all = builder.slot(type);
    all->op->zeroed = true;
    for (std::size_t k = 0; k < sets.size(); ++k)
        if (sets[k] && arguments[k].is_read())
            for_each_set(builder, arguments[k], sets[k], [&](Value* place) {
                Value* before = builder.load(all);
                builder.store(all, join(builder, before, builder.load(place), type));
            });
    Value* set = builder.load(all);
    if (is_second_order) meet(builder, set, set);
    for (std::size_t k = 0; k < sets.size(); ++k)
        if (sets[k] && arguments[k].is_written())
            for_each_set(builder, arguments[k], sets[k], [&](Value* place) { builder.store(place, set); });
}

}  // namespace adjoin::autodiff
