#include "analysis/foreign.h"

#include <algorithm>

#include "analysis/calls.h"

namespace adjoin::analysis {

using namespace ir;

namespace {

std::string chosen_parameters(const Entry& entry) {
    std::string names;
    for (const Parameter& parameter : entry.parameters)
        if (parameter.is_wrt) names += (names.empty() ? "'" : ", '") + parameter.name + "'";
    for (const Part& part : entry.parts)
        if (!part.path.empty()) names += (names.empty() ? "'" : ", '") + part.shape.name + "'";
    return names;
}

}  // namespace

void check_foreign_calls(Module& module, const PointsTo& points_to, const Activity& activity) {
    walk_calls(module, [&](const Op* op, const Origin* origin) {
        const auto carries = [&](int object) {
            return activity.is_active(object) || activity.has_shadow(ObjectSet{object});
        };
        const auto is_inside_library = [&](int object) {
            return points_to.object(object).is_interior && activity.is_active(object);
        };
        if (activity.is_active_access(op) && std::ranges::any_of(points_to.of(op->operands[0]), is_inside_library))
            throw Error(ErrorCode::OpaqueCall,
                        "a value that depends on " + chosen_parameters(module.entry) +
                            " is kept in a container that is not differentiated; std::vector and std::array are",
                        origin);
        if (op->is(Opcode::Load) && op->result()->type->bits == 8 && activity.may_be_printed(op->operands[0]))
            throw Error(ErrorCode::OpaqueCall,
                        "this reads text that was made from a value that depends on " + chosen_parameters(module.entry),
                        origin);
        if (!op->is(Opcode::Foreign)) return;
        const bool gives_active =
            !op->results.empty() && (activity.is_active(op->result()) || activity.has_shadow(op->result()));
        if (!gives_active && std::ranges::none_of(points_to.written_by(op), carries)) return;
        const std::string reason =
            "values that depend on " + chosen_parameters(module.entry) + " may pass through it to the result";
        if (op->error == ErrorCode::NoBody)
            throw Error(ErrorCode::NoBody,
                        "the body of '" + op->callee_name + "' is not in the given files, and " + reason +
                            "; add the file that defines it",
                        origin);
        throw Error(ErrorCode::OpaqueCall, "'" + op->callee_name + "' is not differentiated, but " + reason, origin);
    });
}

}  // namespace adjoin::analysis
