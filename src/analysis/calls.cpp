#include "analysis/calls.h"

#include <set>

namespace adjoin::analysis {

using namespace ir;

void walk_calls(Module& module, const std::function<void(const Op*, const Origin*)>& visit) {
    std::set<const Function*> seen;
    const std::function<void(const Function*, const Origin*)> enter = [&](const Function* function,
                                                                          const Origin* call) {
        if (!seen.insert(function).second) return;
        walk(function->body, [&](const Op* op) {
            const Origin* origin = module.inlined_at(op->origin, call);
            visit(op, origin);
            if (op->callee) enter(op->callee, origin);
        });
    };
    enter(module.entry.function, nullptr);
}

}  // namespace adjoin::analysis
