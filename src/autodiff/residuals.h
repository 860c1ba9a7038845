// Note [Residuals]
// The reverse sweep never restores memory. It asks here for each forward value that it needs, and gets
// it in the cheapest way: as it is, if the sweep runs in its scope; recomputed or read again, if that
// needs nothing stored; or else stored. A counted loop stores in arrays with an element for each
// iteration, a `while` or a helper pushes it, and a branch does as what is around it does.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "autodiff/shadows.h"
#include "ir/builder.h"

namespace adjoin::autodiff {

class Residuals {
public:
    Residuals(ir::Module& module, const Shadows& shadows) : module_(module), shadows_(shadows) {}

    /// Starts the reverse of a block that runs in a scope of its own. Values of other blocks are in scope as they are.
    void open(ir::Block* forward, ir::Block* reverse);
    /// Says that the reverse block already has a forward value, such as a loop's index.
    void provide(const ir::Value* forward, ir::Value* reverse) { recovered_[forward] = reverse; }
    /// The value, for use anywhere in the reverse of the block that defines it.
    ir::Value* recover(ir::Value* value);
    /// A builder for what must come first in the reverse of a block; null if the block is not open.
    const ir::Builder* prologue(const ir::Block* forward) const;
    void close(ir::Block* forward);

private:
    struct Mirror {
        ir::Block* reverse;
        ir::Builder prologue;
        ir::Values pushed;
        std::map<std::string, int> names;
        /// The record that each iteration fills, and the array of them; null if each value has its own array.
        ir::Type* record = nullptr;
        ir::Value* records = nullptr;
    };

    bool can_recompute(const ir::Value* value) const;
    void collect_leaves(ir::Value* value, int depth, std::set<const ir::Value*>& leaves) const;
    bool is_cheap(ir::Value* value) const;
    /// Whether a branch is in a block that pushes. It then pushes only what the arm that runs needs.
    bool pushes(const ir::Op* branch) const;
    ir::Value* reserve(const ir::Op* loop, const ir::Type* element, const std::string& name);
    ir::Value* recompute(ir::Value* value, Mirror& mirror);
    ir::Value* store_in_array(ir::Value* value, Mirror& mirror);
    ir::Value* hand_out(ir::Value* value);
    void explain(ir::Op* store, const ir::Value* value) const;

    ir::Module& module_;
    const Shadows& shadows_;
    /// The value in a branch that each result stands for.
    std::unordered_map<const ir::Value*, const ir::Value*> handed_out_;
    std::unordered_map<const ir::Block*, Mirror> mirrors_;
    std::unordered_map<const ir::Value*, ir::Value*> recovered_;
};

}  // namespace adjoin::autodiff
