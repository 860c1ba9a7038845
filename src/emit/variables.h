// Takes a function out of SSA form: which values are written where they are used, and which share a variable.
#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "emit/declarations.h"

namespace adjoin::emit {

struct Variable {
    /// The user's name for what it holds, if any.
    std::string name;
    std::string hint;
    /// The block that declares it, and the values that it holds in turn.
    const ir::Block* home = nullptr;
    std::vector<const ir::Value*> members;
    bool is_reassigned = false;
    bool can_be_reassigned = true;
};

class Variables {
public:
    Variables(const ir::Function& function, const Declarations& declarations);

    /// Whether the value has no statement of its own: its expression stands wherever it is used.
    bool is_inlined(const ir::Value* value) const { return value->is_constant() || !variables_.contains(value); }
    bool is_used(const ir::Value* value) const { return sites_.contains(value); }
    const Variable* of(const ir::Value* value) const { return is_inlined(value) ? nullptr : variables_.at(value); }
    /// Whether the value's expression reads the variable.
    bool reads(const ir::Value* value, const Variable* variable) const;

private:
    /// Where in the text a value is read. Positions count statements and block ends in order.
    struct Site {
        const ir::Block* block;
        int position;
        /// It is read again in each iteration, as a loop's bound is.
        bool repeats = false;
        /// It is only assigned to a variable that has its own name.
        bool assigns = false;
        /// How many operations the expression around it has so far.
        int depth = 0;
        bool is_foreign = false;
    };
    struct Span {
        int start = 0, end = 0;
    };

    void number(const ir::Block* block);
    void choose_inlined(const ir::Block* block);
    void add_operand_sites(const ir::Op* op);
    bool can_inline(const ir::Op* op) const;
    void share(const ir::Block* block);
    void share_loop(ir::Op* loop);
    void share_branch(ir::Op* branch);
    bool take_over(const ir::Value* value, const ir::Value* old, const ir::Op* at, int position);
    void absorb(Variable* own, const ir::Value* result, const ir::Value* yielded, const ir::Op* branch);
    Variable* hold(Variable* variable, const ir::Value* value);
    Variable* add_variable(const ir::Value* value);

    const Declarations& declarations_;
    std::unordered_map<const ir::Op*, Span> ops_;
    std::unordered_map<const ir::Block*, Span> blocks_;
    /// For each position, how many statements before it may change memory.
    std::vector<int> writes_before_ = {0};
    /// Those that may change even what the function itself no longer writes, by putting it back or reusing it.
    std::vector<int> restores_before_ = {0};
    std::unordered_map<const ir::Value*, std::vector<Site>> sites_;
    std::unordered_map<const ir::Value*, Variable*> variables_;
    std::deque<Variable> storage_;
};

}  // namespace adjoin::emit
