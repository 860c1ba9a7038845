#include "cli/nesting.h"

#include <algorithm>
#include <utility>

#include "ir/builder.h"
#include "ir/clone.h"

namespace adjoin::cli {
namespace {

using namespace ir;

[[noreturn]] void refuse(const Derivation& derivation, const std::string& reason) {
    throw Error(ErrorCode::Unsupported,
                "differentiating a call of '" + derivation.stand_in->name + "' is not supported: " + reason,
                derivation.stand_in->origin);
}

autodiff::Goal goal_of(const Derivation& derivation) {
    using enum autodiff::Derivative;
    autodiff::Goal goal;
    goal.is_nested = true;
    goal.no_alias = derivation.request.ends_with(" --no-alias");
    for (const autodiff::Derivative kind : {Grad, Vjp, Jvp, Hvp}) {
        goal.kind = kind;
        if (derivation.request == std::string(analysis::name_of(kind)) + (goal.no_alias ? " --no-alias" : ""))
            return goal;
    }
    refuse(derivation, "only a grad, vjp, jvp or hvp without fixed points can be nested");
}

/// The rest of the program may call the same functions, and needs them as they are.
void copy_functions(Module& module) {
    prune_functions(module);
    std::map<const Function*, Function*> copies;
    for (const Function* function : std::vector(module.functions)) copies[function] = clone_function(module, *function);
    for (const auto& copy : copies)
        walk(copy.second->body, [&](Op* op) {
            if (op->callee) op->callee = copies.at(op->callee);
        });
    module.entry.function = copies.at(module.entry.function);
    prune_functions(module);
}

void derive_one(Module& module, const Derivation& derivation,
                const std::function<void(const autodiff::Goal&)>& derive) {
    const autodiff::Goal goal = goal_of(derivation);
    Function* stand_in = derivation.stand_in;
    if (stand_in->result_types != derivation.entry.function->result_types ||
        derivation.entry.function->body->arguments.size() != derivation.entry.parameters.size())
        refuse(derivation, "it may throw into a handler or past a destructor");

    const Entry outer = std::exchange(module.entry, derivation.entry);
    module.entry.surroundings = outer.surroundings;
    for (Parameter& parameter : module.entry.parameters) parameter.is_unaliased |= goal.no_alias;
    copy_functions(module);
    derive(goal);
    autodiff::make_ordinary(module);
    Function* derived = std::exchange(module.entry, outer).function;

    if (!std::ranges::equal(derived->body->arguments, stand_in->body->arguments, {}, &Value::type, &Value::type))
        refuse(derivation, "its parameters do not fit its origin; generate it again");
    stand_in->body->ops.clear();
    Op* call = Builder(module, stand_in->body, stand_in->origin)
                   .emit(Opcode::Call, stand_in->body->arguments,
                         stand_in->result_types.empty() ? nullptr : stand_in->result_types.front());
    call->callee = derived;
    stand_in->body->yields = call->results;
    prune_functions(module);
}

}  // namespace

void derive_nested(Module& module, const std::function<void(const autodiff::Goal&)>& derive) {
    // Callees come first, so the innermost level does.
    for (const Function* function : std::vector(module.functions))
        if (const auto found = std::ranges::find(module.derivations, function, &Derivation::stand_in);
            found != module.derivations.end())
            derive_one(module, *found, derive);
}

}  // namespace adjoin::cli
