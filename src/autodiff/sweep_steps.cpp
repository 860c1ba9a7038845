// The reverse of loops that have snapshots, and of fixed points. See Note [Snapshots] and Note [Fixed points].
#include <algorithm>

#include "autodiff/sweep.h"
#include "ir/clone.h"

namespace adjoin::autodiff {

using namespace ir;

/// A copy of a loop that stores no residuals, also in the helpers that it calls.
Op* Sweep::plain_copy(const Op* loop) const {
    Op* copy = Cloner(module_).clone(loop);
    walk(copy, [&](Op* op) {
        if (op->callee) op->callee = context_.plain.at(op->callee);
        if (op != copy && is_trial(op->plan)) op->operands[1] = op->operands[0];
    });
    return copy;
}

/// Appends a loop as the one iteration that the journal asks for.
static void append_step(const Builder& builder, Op* loop) {
    Module& module = builder.module;
    if (loop->is(Opcode::While)) {
        loop->operands[0] = module.boolean(true);
        loop->body()->yields[0] = module.boolean(false);
    } else {
        Value* step =
            builder.cast(builder.runtime("journal().step", {}, module.types.size_type()), loop->index()->type);
        Value* index = loop->descending ? builder.sub(builder.offset(loop->operands[1], -1), step)
                                        : builder.add(loop->operands[0], step);
        loop->operands = {index, builder.offset(index, 1)};
    }
    builder.append(loop);
}

void Sweep::reverse_steps(Builder& builder, Op* loop) {
    const Type* truth = module_.types.boolean();
    Op* forward = plain_copy(loop);
    *std::ranges::find(loop->parent->ops, loop) = forward;
    const Builder start(module_, module_.new_block(), loop->origin);
    start.runtime("journal().begin_loop",
                  context_.memory ? Values{module_.integer(module_.types.size_type(), *context_.memory)} : Values());
    insert_before(forward, start.block);
    start.runtime("journal().begin_step", {});
    insert_before(forward->body()->ops.front(), start.block);

    Op* advance = context_.memory ? plain_copy(loop) : nullptr;
    walk(loop, [](Op* op) {
        op->is_replayed = true;
        op->is_notional = op->is_notional || op->is_dropped_on_replay;
    });
    const auto reverse_step = [&] {
        append_step(builder, loop);
        if (advance) Builder(module_, loop->body(), loop->origin).runtime("journal().measure_step", {});
        reverse_in_place(loop, {});
    };
    Block* body = builder.region([&] {
        if (advance) {
            Value* reverses = builder.runtime("journal().reverses", {}, truth);
            Block* backwards = builder.region(reverse_step);
            builder.structured(Opcode::If, {reverses},
                               {backwards, builder.region([&] { append_step(builder, advance); })});
            advance->plan = LoopPlan::Store;
        } else {
            reverse_step();
        }
        builder.origin = loop->origin;
        Value* again = builder.runtime("journal().next", {}, truth);
        builder.block->yields = {again};
    });
    loop->plan = LoopPlan::Store;
    Op* steps = builder.structured(Opcode::While, {builder.runtime("journal().next", {}, truth)}, {body});
    steps->plan = LoopPlan::Snapshots;
    walk(steps, [&](Op* op) { for_each_use(op, [&](Value*& value) { value = residuals_.recover(value); }); });
}

void Sweep::repeat_until_converged(Builder& builder, Op* loop, const std::function<void()>& reverse_step) {
    const Location* where = user_location(loop->origin);
    builder.runtime("fixed_points().begin_reverse",
                    {module_.integer(module_.types.int_type(), where ? where->line : 0)});
    // A linear solve carries its count and its two arrays, and then their shadows.
    Values arrays;
    if (loop->plan == LoopPlan::LinearSolve) {
        if (loop->results.size() != 5)
            throw Error(
                ErrorCode::Unsupported,
                "--fixed-point is not supported here: the result uses the solver's work arrays, and not its solution",
                loop->origin);
        arrays = {residuals_.recover(loop->inits().last(2).front()), residuals_.recover(loop->inits().back())};
        builder.runtime("fixed_points().begin_solve", {arrays.front(), residuals_.recover(loop->inits().front())});
    }
    Block* body = builder.region([&] {
        is_observing_ = arrays.empty();
        reverse_step();
        is_observing_ = false;
        builder.origin = loop->origin;
        Value* again = builder.runtime("fixed_points().again", arrays, module_.types.boolean());
        builder.block->yields = {again};
    });
    builder.structured(Opcode::While, {module_.boolean(true)}, {body});
}

}  // namespace adjoin::autodiff
