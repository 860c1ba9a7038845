#include "analysis/repeats.h"

#include "analysis/calls.h"
#include "analysis/points_to.h"
#include "ir/matrix_rules.h"
#include "ir/traverse.h"

namespace adjoin::analysis {

using namespace ir;

static ObjectSet written_by(const Op* op, const PointsTo& points_to) {
    if (op->is(Opcode::Foreign)) return op->is_last ? ObjectSet() : points_to.written_by(op);
    ObjectSet written;
    const auto add = [&](const Value* address) {
        written.insert(points_to.of(address).begin(), points_to.of(address).end());
    };
    if (op->is(Opcode::Store) && !op->is_notional) add(op->operands[0]);
    if (is_vector_op(op) && info(op->code).effect == Effect::Writes) add(op->operands[0]);
    if (op->is(Opcode::VectorSwap)) add(op->operands[1]);
    for (const MatrixArgument& view : matrix_arguments(op))
        if (view.is_written()) add(view.first());
    return written;
}

std::set<std::size_t> parameters_to_restore(Module& module) {
    const PointsTo points_to(module);
    const Entry& entry = module.entry;
    std::set<std::size_t> restored;
    walk_calls(module, [&](const Op* op, const Origin* origin) {
        const auto refuse = [&](const std::string& effect) {
            throw Error(ErrorCode::Unsupported,
                        "a compiled Jacobian or Hessian runs the function several times, but " + effect, origin);
        };
        if (op->is(Opcode::Foreign) && !op->is_replayable && !op->is_last && !op->callee_name.empty())
            refuse("it calls '" + op->callee_name + "'");
        for (const int number : written_by(op, points_to)) {
            const Object& object = points_to.object(number);
            // This is a buffer that one of the caller's vectors gets, and that vector is written too.
            if (!object.is_outside() || object.is_handed_out) continue;
            if (object.parameter < 0) refuse("it changes a global");
            const auto position = static_cast<std::size_t>(object.parameter);
            const Parameter& parameter = entry.parameters[position];
            if (parameter.is_added) continue;
            const Type* type = entry.function->body->arguments[position]->type->element;
            const bool is_view = type->name == "Ref" && parameter.is_output;
            if (!is_view && (parameter.is_const || !is_open(type)))
                refuse("it changes what '" + parameter.name + "' leads to");
            if (is_view || parameter.passing != Passing::Object) restored.insert(position);
        }
    });
    return restored;
}

}  // namespace adjoin::analysis
