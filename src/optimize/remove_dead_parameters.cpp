#include <algorithm>

#include "analysis/uses.h"
#include "optimize/passes.h"

namespace adjoin::optimize {

using namespace ir;

bool remove_dead_parameters(Module& module) {
    std::map<const Function*, std::vector<std::ptrdiff_t>> dead;
    for (Function* function : module.functions) {
        if (function == module.entry.function) continue;
        const analysis::Uses uses(function->body);
        Values& parameters = function->body->arguments;
        for (std::size_t i = parameters.size(); i-- > 0;) {
            const auto only_passes_it_on = [&](const analysis::Use& use) {
                return use.op && use.op->callee == function && use.position == i;
            };
            if (!std::ranges::all_of(uses.of(parameters[i]), only_passes_it_on)) continue;
            parameters.erase(parameters.begin() + dead[function].emplace_back(static_cast<std::ptrdiff_t>(i)));
        }
    }
    walk(module, [&](Op* op) {
        if (const auto found = dead.find(op->callee); found != dead.end())
            for (const std::ptrdiff_t number : found->second) op->operands.erase(op->operands.begin() + number);
    });
    return !dead.empty();
}

}  // namespace adjoin::optimize
