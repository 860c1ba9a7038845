// A solver's factors, and its copy of the matrix, stay in the arena for a reverse sweep. A jvp has none, so an
// iteration or a helper that keeps its solvers to itself releases them as it ends.
#include <algorithm>

#include "analysis/uses.h"
#include "autodiff/passes.h"
#include "ir/builder.h"
#include "ir/matrix_rules.h"

namespace adjoin::autodiff {
namespace {

using namespace ir;

bool makes_factors(const Op* op) { return op->rule && op->rule->uses_arena; }

/// Whether a pointer is only ever looked through: it is not freed, kept, or handed out of its block.
bool is_confined(const Value* pointer, const analysis::Uses& uses) {
    return std::ranges::all_of(uses.of(pointer), [&](const analysis::Use& use) {
        if (!use.op) return false;
        if (is_address_step(use.op)) return is_confined(use.op->result(), uses);
        const bool asks_solver = use.op->is(Opcode::Foreign) && makes_factors(pointer->op);
        return use.op->is(Opcode::Matrix) || is_access(use) || is_comparison(use.op->code) || asks_solver;
    });
}

/// Whether the block leaves nothing in the arena that is used after it.
bool is_closed(const Block* block, const analysis::Uses& uses, bool are_helpers_closed) {
    bool result = true;
    walk(block, [&](const Op* op) {
        result = result && !op->is(Opcode::Reserve) && (!op->callee || are_helpers_closed) &&
                 (!makes_factors(op) || is_confined(op->result(), uses));
    });
    return result;
}

void release_at_end(Module& module, Block* scope, const analysis::Uses& uses, bool are_helpers_closed) {
    std::vector<Op*> made;
    bool has_factors = false;
    walk(scope, [&](Op* op) {
        if (enclosing_loop(op->parent) != scope->owner) return;
        has_factors = has_factors || makes_factors(op);
        if (op->is(Opcode::Alloc) && is_confined(op->result(), uses)) made.push_back(op);
    });
    if (!has_factors) return;
    for (const Op* op : made) Builder(module, op->parent, op->origin).emit(Opcode::Free, {op->result()});
    if (!is_closed(scope, uses, are_helpers_closed)) return;
    const Builder start(module, module.new_block(), scope->ops.front()->origin);
    start.emit(Opcode::Rewind, {});
    insert_before(scope->ops.front(), start.block);
}

}  // namespace

void release_factors(Module& module) {
    bool has_factors = false;
    walk(module, [&](const Op* op) { has_factors = has_factors || makes_factors(op); });
    if (!has_factors) return;
    const bool are_helpers_closed = std::ranges::all_of(module.functions, [&](const Function* function) {
        return function == module.entry.function || is_closed(function->body, analysis::Uses(function->body), true);
    });
    for (const Function* function : module.functions) {
        std::vector<Block*> scopes;
        if (function != module.entry.function) scopes.push_back(function->body);
        walk(function->body, [&](const Op* op) {
            if (op->is_loop()) scopes.push_back(op->body());
        });
        const analysis::Uses uses(function->body);
        for (Block* scope : scopes) release_at_end(module, scope, uses, are_helpers_closed);
    }
}

}  // namespace adjoin::autodiff
