#include "optimize/passes.h"

namespace adjoin::optimize {

void tidy(ir::Module& module, ir::Function& function) {
    for (bool changed = true; changed;) {
        changed = false;
        for (const auto pass :
             {promote_slots, simplify, remove_dead_code, split_aggregates, count_loops, settle_carried})
            changed = pass(module, function) || changed;
    }
}

void tidy(ir::Module& module) {
    do {
        for (ir::Function* function : module.functions) tidy(module, *function);
        ir::prune_functions(module);
    } while (remove_dead_parameters(module) || remove_dead_fields(module));
}

}  // namespace adjoin::optimize
