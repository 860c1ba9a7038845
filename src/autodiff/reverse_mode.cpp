// Reverse mode, in place: each function becomes its own forward sweep. A helper gets a second function
// for its reverse sweep; the entry runs its own at its end.
#include <algorithm>
#include <stdexcept>

#include "analysis/steps.h"
#include "autodiff/passes.h"
#include "autodiff/sweep.h"
#include "autodiff/weights.h"
#include "ir/clone.h"

namespace adjoin::autodiff {
namespace {

using namespace ir;
using Adjoints = std::unordered_map<const Value*, Value*>;

Value* add_adjoint(Module& module, Parameter shape, const Type* original) {
    const Type* type = original->is_pointer() ? original : module.types.pointer(original);
    if (shape.passing != Passing::Pointer) shape.passing = Passing::Reference;
    Value* adjoint = add_parameter(module, "d_" + shape.name, type, shape);
    adjoint->is_reference = shape.passing == Passing::Reference;
    module.entry.parameters.back().is_const = shape.has_const_adjoint;
    return adjoint;
}

Adjoints add_adjoint_parameters(Module& module, Derivative kind) {
    Adjoints adjoints;
    const Block* body = module.entry.function->body;
    const Values originals = body->arguments;
    for (std::size_t i = 0; i < originals.size(); ++i) {
        if (const Parameter& shape = module.entry.parameters[i]; analysis::has_adjoint(shape, kind))
            adjoints[originals[i]] = add_adjoint(module, shape, originals[i]->type);
        for (std::size_t number = 0; number < module.entry.parts.size(); ++number) {
            const Part& part = module.entry.parts[number];
            if (part.parameter != i) continue;
            const Type* type = originals[i]->type->element;
            for (const std::size_t field : part.path) type = type->fields[field].type;
            Value* adjoint = add_adjoint(module, part.shape, type);
            walk(body, [&](const Op* op) {
                if (op->is(Opcode::Part) && op->field == number) adjoints[op->result()] = adjoint;
            });
        }
    }
    return adjoints;
}

/// A helper takes a pointer in place of a reference if some call has nothing to refer to.
void weaken_references(const Module& module) {
    walk(module, [](const Op* op) {
        for (std::size_t i = 0; op->callee && i < op->operands.size(); ++i)
            if (op->operands[i]->is_constant()) op->callee->body->arguments[i]->is_reference = false;
    });
}

void drop_notional(Block* block) {
    std::erase_if(block->ops, [](const Op* op) {
        const bool hands_on = op->is(Opcode::Part) || op->is(Opcode::Graft) || op->is(Opcode::Detach);
        if (hands_on) op->result()->replacement = op->operands[0];
        return op->is_notional || hands_on;
    });
    for (const Op* op : block->ops) std::ranges::for_each(op->regions, drop_notional);
}

Value* add_seed(Module& module, Derivative kind) {
    const Function* entry = module.entry.function;
    if (entry->result_types.empty() || !entry->result_types.front()->is_float()) {
        if (kind == Derivative::Vjp) return nullptr;
        throw Error(ErrorCode::UnsupportedSignature,
                    "'" + entry->name + "' does not return one floating value, so it has no gradient; use --emit vjp",
                    entry->origin);
    }
    if (kind == Derivative::Grad || module.entry.returns_object) return module.number(entry->result_types.front(), 1);
    Parameter shape;
    shape.adjoint_prefix = module.entry.result_spelling + " ";
    return add_parameter(module, "seed", entry->result_types.front(), shape);
}

void declare_reverse(SweepContext& context, const Function* forward) {
    ReverseFunction& reverse = context.reverses[forward];
    Function* function = reverse.function = context.module.add_function(forward->name + "_reverse", forward->origin);
    const Block* body = forward->body;
    for (std::size_t i = 0; i < body->arguments.size(); ++i) {
        const Value* parameter = body->arguments[i];
        context.module.add_argument(function->body, parameter->type, parameter->name)->is_reference =
            parameter->is_reference;
        if (!context.activity.is_active(parameter)) continue;
        reverse.active_parameters.push_back(i);
        function->result_types.push_back(parameter->type);
    }
    for (std::size_t i = 0; i < body->yields.size(); ++i) {
        if (!context.activity.is_active(body->yields[i])) continue;
        reverse.active_results.push_back(i);
        context.module.add_argument(function->body, body->yields[i]->type, "seed");
    }
}

void define_reverse(SweepContext& context, Function* forward) {
    ReverseFunction& reverse = context.reverses.at(forward);
    Block* body = reverse.function->body;
    Block* slots = context.module.new_block();
    Sweep sweep(context, forward, slots);
    Builder builder(context.module, body, forward->origin);
    builder.reverses = true;
    sweep.residuals().open(forward->body, body);
    auto parameter = body->arguments.begin();
    for (const Value* original : forward->body->arguments) sweep.residuals().provide(original, *parameter++);
    for (const std::size_t number : reverse.active_results)
        sweep.accumulate(builder, forward->body->yields[number], *parameter++);
    sweep.reverse(builder, forward->body->ops);
    for (const std::size_t number : reverse.active_parameters)
        body->yields.push_back(sweep.adjoint(builder, forward->body->arguments[number]));
    sweep.residuals().close(forward->body);
    if (!body->ops.empty()) insert_before(body->ops.front(), slots);
    forward->name += "_forward";

    const analysis::Uses uses(body);
    for (std::size_t i = 0; i < forward->body->arguments.size(); ++i)
        if (uses.of(body->arguments[i]).empty()) reverse.unread.insert(i);
}

std::map<const Function*, Function*> copy_helpers_of_steps(Module& module) {
    std::map<const Function*, Function*> copies;
    walk(module.entry.function->body, [&](Op* loop) {
        if (loop->plan != LoopPlan::Snapshots) return;
        analysis::walk_with_callees(loop, [&](const Op* op) {
            if (op->callee && !copies.contains(op->callee)) copies[op->callee] = clone_function(module, *op->callee);
        });
    });
    for (const auto& entry : copies)
        walk(entry.second->body, [&](Op* op) {
            if (op->callee) op->callee = copies.at(op->callee);
        });
    return copies;
}

void reverse_helpers(SweepContext& context, const std::vector<Function*>& helpers) {
    const auto needs_reverse = [&](const Function* function) {
        return std::ranges::any_of(function->body->ops, [&](Op* op) { return context.has_reverse(op); }) ||
               std::ranges::any_of(function->body->yields,
                                   [&](const Value* value) { return context.activity.is_active(value); });
    };
    for (std::size_t known = helpers.size() + 1; known != context.reverses.size();) {
        known = context.reverses.size();
        for (const Function* helper : helpers)
            if (!context.reverses.contains(helper) && needs_reverse(helper)) declare_reverse(context, helper);
    }
    for (Function* helper : helpers)
        if (context.reverses.contains(helper)) define_reverse(context, helper);
}

struct EarlyLoop {
    Op* loop;
    /// Computes the adjoints of its sums.
    Block* preparation;
    Values seeds;
};

std::vector<EarlyLoop> seed_early_loops(Module& module, Value* seed, const analysis::Activity& activity,
                                        analysis::Effects& effects) {
    std::vector<EarlyLoop> loops;
    const analysis::Uses uses(module.entry.function->body);
    walk(module.entry.function->body, [&](Op* op) {
        if (op->plan != LoopPlan::AtOnce) return;
        const Builder builder(module, module.new_block(), op->origin);
        Values seeds = weigh_sums(builder, op, activity, effects, uses);
        if (seeds.empty())
            throw std::logic_error("a loop is planned at once, but the adjoints of its sums are unknown");
        for (Value*& weight : seeds)
            if (!weight->equals(0)) weight = builder.binary(Opcode::Scale, builder.cast(seed, weight->type), weight);
        loops.push_back({op, builder.block, seeds});
    });
    return loops;
}

}  // namespace

Value* add_parameter(Module& module, std::string name, const Type* type, const Parameter& shape) {
    Entry& entry = module.entry;
    while (std::ranges::count(entry.parameters, name, &Parameter::name) > 0 ||
           entry.surroundings.taken_names.contains(name))
        name += "_";
    Parameter& added = entry.parameters.emplace_back();
    added.name = name;
    added.declaration = shape.adjoint_prefix + name + shape.adjoint_suffix;
    added.passing = shape.passing;
    added.is_added = true;
    return module.add_argument(entry.function->body, type, name);
}

void declare_derivative(Module& module, Derivative kind) {
    add_adjoint_parameters(module, kind);
    seed_object_result(module, kind);
    add_seed(module, kind);
    module.entry.function->name += kind == Derivative::Grad ? "_grad" : "_vjp";
}

void reverse_mode(Module& module, const Goal& goal) {
    const Derivative kind = goal.kind;
    const analysis::PointsTo points_to(module);
    const analysis::Activity activity(module, points_to, kind);
    analysis::Effects effects(module, points_to);
    Function* entry = module.entry.function;
    const Values originals = entry->body->arguments;
    const Adjoints adjoints = add_adjoint_parameters(module, kind);
    Value* seed = add_seed(module, kind);
    const std::vector<EarlyLoop> early_loops = seed_early_loops(module, seed, activity, effects);
    const Shadows shadows = add_shadows(module, points_to, activity, effects, adjoints, kind);
    std::vector<Function*> helpers = module.functions;
    std::erase(helpers, entry);
    SweepContext context = {module, activity, shadows, {}, copy_helpers_of_steps(module), goal.memory};
    reverse_helpers(context, helpers);

    Block* slots = module.new_block();
    Sweep sweep(context, entry, slots);
    for (const EarlyLoop& early : early_loops) {
        insert_before(early.loop, early.preparation);
        sweep.reverse_in_place(early.loop, early.seeds);
    }
    Builder builder(module, entry->body, entry->origin);
    builder.reverses = true;
    const std::vector<Op*> forward = entry->body->ops;
    if (seed) sweep.accumulate(builder, entry->body->yields.front(), seed);
    sweep.reverse(builder, forward);
    for (const Value* parameter : originals)
        if (activity.is_active(parameter))
            builder.emit(Opcode::AddTo, {adjoints.at(parameter), sweep.adjoint(builder, parameter)});
    if (!entry->body->ops.empty()) insert_before(entry->body->ops.front(), slots);
    if (seed && module.entry.returns_object) {
        // The seed came before the adjoints, and the weighted sum has served its purpose.
        const auto move_seed_last = [&](auto& list) {
            const auto place = list.begin() + static_cast<std::ptrdiff_t>(originals.size()) - 1;
            std::rotate(place, place + 1, list.end());
        };
        move_seed_last(entry->body->arguments);
        move_seed_last(module.entry.parameters);
        entry->body->yields.erase(entry->body->yields.begin());
        entry->result_types.erase(entry->result_types.begin());
    }
    weaken_references(module);
    for (const Function* function : module.functions) {
        drop_notional(function->body);
        resolve_all(function->body);
    }
    entry->name += kind == Derivative::Grad ? "_grad" : "_vjp";
    prune_functions(module);
}

}  // namespace adjoin::autodiff
