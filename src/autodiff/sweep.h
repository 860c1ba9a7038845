// Writes the reverse sweep of blocks. Each active value has a slot for its adjoint, which later passes promote.
#pragma once

#include <functional>
#include <optional>

#include "analysis/uses.h"
#include "autodiff/residuals.h"
#include "autodiff/shadows.h"

namespace adjoin::autodiff {

/// The reverse sweep of a helper. It takes the forward sweep's parameters, then the adjoints of its
/// active results, and returns those of its active parameters.
struct ReverseFunction {
    ir::Function* function = nullptr;
    std::vector<std::size_t> active_parameters, active_results;
    /// The parameters that it is known not to read.
    std::set<std::size_t> unread;
};

/// What the sweeps of all functions share.
struct SweepContext {
    ir::Module& module;
    const analysis::Activity& activity;
    const Shadows& shadows;
    std::map<const ir::Function*, ReverseFunction> reverses;
    /// The copies of helpers that store no residuals. See Note [Snapshots].
    std::map<const ir::Function*, ir::Function*> plain;
    std::optional<std::int64_t> memory;

    /// Whether an operation, or anything in it, has a reverse.
    bool has_reverse(ir::Op* op) const;
};

class Sweep {
public:
    /// Slots for the adjoints of values that are in no open block go into `slots`.
    Sweep(const SweepContext& context, ir::Function* function, ir::Block* slots)
        : context_(context),
          module_(context.module),
          uses_(function->body),
          residuals_(context.module, context.shadows),
          slots_(slots) {}

    Residuals& residuals() { return residuals_; }
    /// Appends the reverse of `ops` where the builder points.
    void reverse(ir::Builder& builder, std::vector<ir::Op*> ops);
    /// Appends the reverse of an iteration to the loop's own body. `seeds` are the adjoints of its sums.
    void reverse_in_place(ir::Op* loop, const ir::Values& seeds);
    void accumulate(const ir::Builder& builder, ir::Value* value, ir::Value* amount);
    ir::Value* adjoint(const ir::Builder& builder, const ir::Value* value);

private:
    ir::Value* slot_for(const ir::Value* value);
    void reverse_op(ir::Builder& builder, ir::Op* op);
    void reverse_arithmetic(const ir::Builder& builder, const ir::Op* op);
    void reverse_load(ir::Builder& builder, const ir::Op* op);
    void reverse_store(const ir::Builder& builder, const ir::Op* op);
    void reverse_call(const ir::Builder& builder, const ir::Op* op);
    void reverse_if(ir::Builder& builder, ir::Op* op);
    void reverse_loop(ir::Builder& builder, ir::Op* loop);
    void reverse_independent(const ir::Builder& builder, ir::Op* loop);
    void reverse_steps(ir::Builder& builder, ir::Op* loop);
    ir::Op* plain_copy(const ir::Op* loop) const;
    void repeat_until_converged(ir::Builder& builder, ir::Op* loop, const std::function<void()>& reverse_step);
    const ir::Op* accumulation(const ir::Op* store) const;

    const SweepContext& context_;
    ir::Module& module_;
    analysis::Uses uses_;
    Residuals residuals_;
    ir::Block* slots_;
    std::unordered_map<const ir::Value*, ir::Value*> adjoints_;
    /// Loads whose adjoint stays in memory, because their value is added to and stored back.
    std::unordered_set<const ir::Op*> settled_;
    /// A fixed point is being reversed.
    bool is_observing_ = false;
};

}  // namespace adjoin::autodiff
