#include "analysis/outputs.h"

#include "analysis/calls.h"
#include "ir/traverse.h"

namespace adjoin::analysis {

using namespace ir;

void warn_of_lost_outputs(Module& module, const PointsTo& points_to, const Activity& activity) {
    ObjectSet seen;
    walk_calls(module, [&](const Op* op, const Origin* origin) {
        if (!op->is(Opcode::Store) || op->is_notional || !activity.is_varied(op->operands[1])) return;
        const ObjectSet& objects = points_to.of(op->operands[0]);
        const int number = objects.size() == 1 ? points_to.object(*objects.begin()).parameter : -1;
        if (number < 0 || !seen.insert(number).second) return;
        const Parameter& parameter = module.entry.parameters[static_cast<std::size_t>(number)];
        // A copy that is passed by value is the function's own, apart from what its pointers lead to.
        const bool is_own =
            parameter.passing == Passing::Object &&
            is_open(module.entry.function->body->arguments[static_cast<std::size_t>(number)]->type->element);
        if (parameter.is_output || is_own) return;
        module.warnings.emplace_back(
            ErrorCode::NoAdjoint,
            "this writes through '" + parameter.name + "', which its type does not make an output, so the " +
                (activity.kind() == Derivative::Vjp ? "vjp takes no weights" : "jvp gives no tangent") +
                " for it; pass it as a pointer or reference without const",
            origin);
    });
}

}  // namespace adjoin::analysis
