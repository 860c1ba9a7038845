// Generated code cannot name the fields of a library's class. Where the caller passes such an object, each path of
// fields for which the class has a public accessor becomes one `access`.
#include <algorithm>

#include "analysis/uses.h"
#include "optimize/passes.h"

namespace adjoin::optimize {

using namespace ir;

bool use_accessors(Module& module) {
    bool changed = false;
    for (const Function* function : module.functions) {
        const analysis::Uses uses(function->body);
        const auto is_only_loaded = [&](const Op* op) {
            return std::ranges::all_of(uses.of(op->result()),
                                       [](const analysis::Use& use) { return use.op && use.op->is(Opcode::Load); });
        };
        walk(function->body, [&](Op* op) {
            // One class may be built on another, as a unique_ptr is on a tuple, so the outermost counts.
            std::vector<std::size_t> path;
            const Accessor* accessor = nullptr;
            Value* object = nullptr;
            for (const Op* step = op; step && step->is(Opcode::Field); step = step->operands[0]->op) {
                path.insert(path.begin(), step->field);
                const Type* record = step->operands[0]->type->element;
                const auto found = std::ranges::find(record->accessors, path, &Accessor::path);
                if (!record->is_kept || found == record->accessors.end()) continue;
                accessor = &*found;
                object = step->operands[0];
            }
            if (!accessor || (!accessor->gives_place && !is_only_loaded(op))) return;
            op->operands = {object};
            op->code = Opcode::Access;
            op->field = 0;
            op->text = accessor->function;
            op->gives_place = accessor->is_member;
            changed = true;
        });
    }
    return changed;
}

}  // namespace adjoin::optimize
