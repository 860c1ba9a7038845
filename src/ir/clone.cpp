#include "ir/clone.h"

namespace adjoin::ir {

Value* Cloner::operator()(Value* value) const {
    value = resolve(value);
    const auto found = mapped_.find(value);
    return found == mapped_.end() ? value : found->second;
}

Op* Cloner::clone(const Op* op) {
    Op* copy = module_.new_op(op->code, nullptr);
    *copy = *op;
    copy->origin = module_.inlined_at(op->origin, call_);
    copy->results.clear();
    for (Value*& operand : copy->operands) operand = (*this)(operand);
    for (Block*& region : copy->regions) {
        Block* fresh = module_.new_block();
        fresh->owner = copy;
        for (Value* argument : region->arguments)
            map(argument, module_.add_argument(fresh, argument->type, argument->name));
        fresh->yields = clone_into(region, fresh);
        region = fresh;
    }
    for (Value* result : op->results) {
        map(result, module_.add_result(copy, result->type, result->name));
        copy->results.back()->hint = result->hint;
    }
    return copy;
}

Values Cloner::clone_into(const Block* from, Block* to) {
    for (const Op* op : from->ops) {
        Op* copy = clone(op);
        copy->parent = to;
        to->ops.push_back(copy);
    }
    Values yields;
    for (Value* value : from->yields) yields.push_back((*this)(value));
    return yields;
}

Function* clone_function(Module& module, const Function& function) {
    Function* copy = module.add_function(function.name, function.origin);
    copy->result_types = function.result_types;
    Cloner cloner(module);
    for (Value* parameter : function.body->arguments) {
        cloner.map(parameter, module.add_argument(copy->body, parameter->type, parameter->name));
        copy->body->arguments.back()->is_reference = parameter->is_reference;
    }
    copy->body->yields = cloner.clone_into(function.body, copy->body);
    return copy;
}

}  // namespace adjoin::ir
