#include <set>

#include "optimize/passes.h"

namespace adjoin::optimize {

using namespace ir;

bool remove_dead_fields(Module& module) {
    using Part = std::pair<const Type*, std::size_t>;
    const auto part_at = [](const Op* access) {
        const Op* field = access->operands[0]->defined_by(Opcode::Field);
        return field && field->operands[0]->type->element->holds_residuals
                   ? Part{field->operands[0]->type->element, field->field}
                   : Part{};
    };
    std::set<Part> read = {Part{}};
    std::vector<Op*> stores;
    walk(module, [&](Op* op) {
        if (op->is(Opcode::Load) || op->is(Opcode::LoadStrided)) read.insert(part_at(op));
        if (op->is(Opcode::Store)) stores.push_back(op);
    });
    std::erase_if(stores, [&](const Op* store) { return read.contains(part_at(store)); });
    for (const Op* store : stores) std::erase(store->parent->ops, store);
    return !stores.empty();
}

}  // namespace adjoin::optimize
