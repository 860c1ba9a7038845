// Reverse mode, in place: each function becomes its own forward sweep. A helper gets a second function
// for its reverse sweep; the entry runs its own at its end.
#include <algorithm>
#include <stdexcept>

#include "analysis/steps.h"
#include "autodiff/parameters.h"
#include "autodiff/sweep.h"
#include "autodiff/weights.h"
#include "ir/clone.h"

namespace adjoin::autodiff {
namespace {

using namespace ir;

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

void reverse_mode(Module& module, const Goal& goal) {
    const Derivative kind = goal.kind;
    const analysis::PointsTo points_to(module);
    const analysis::Activity activity(module, points_to, kind);
    analysis::Effects effects(module, points_to);
    Function* entry = module.entry.function;
    const Values originals = entry->body->arguments;
    const TwinMap adjoints = add_adjoint_parameters(module, kind);
    Value* seed = add_seed(module, kind);
    const std::vector<EarlyLoop> early_loops = seed_early_loops(module, seed, activity, effects);
    const Shadows shadows = add_shadows(module, points_to, activity, effects, adjoints);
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
    // The seed of an object came before the adjoints.
    if (seed && module.entry.returns_object) move_parameters_last(module, originals.size() - 1, originals.size());
    // The number whose gradient this is has served its purpose.
    if (entry->body->yields.size() > 1) {
        entry->body->yields.erase(entry->body->yields.begin());
        entry->result_types.erase(entry->result_types.begin());
    }
    weaken_references(module);
    drop_notional(module, goal);
    name_derivative(module, goal);
    prune_functions(module);
}

}  // namespace adjoin::autodiff
