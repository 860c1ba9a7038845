#include "ir/pass_down.h"

#include "ir/names.h"

namespace adjoin::ir {

std::map<const Function*, Value*> pass_down(Module& module, Value* value, bool as_reference,
                                            const std::function<bool(const Op*)>& needs_it) {
    std::map<const Function*, Value*> seen = {{module.entry.function, value}};
    for (std::size_t known = 0; known != seen.size();) {
        known = seen.size();
        for (const Function* function : module.functions)
            walk(function->body, [&](const Op* op) {
                if (seen.contains(function) || (!needs_it(op) && !seen.contains(op->callee))) return;
                seen[function] = module.add_argument(function->body, value->type, suggest_name(value));
                seen[function]->is_reference = as_reference;
            });
    }
    for (const Function* function : module.functions)
        walk(function->body, [&](Op* op) {
            if (seen.contains(op->callee)) op->operands.push_back(seen.at(function));
        });
    return seen;
}

}  // namespace adjoin::ir
