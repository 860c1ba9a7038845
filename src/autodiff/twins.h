// What forward and reverse mode share: beside each value that needs one, a twin is computed in the same way. The twin
// of a pointer points into the shadow. See Note [Shadows].
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "analysis/activity.h"
#include "ir/builder.h"

namespace adjoin::autodiff {

using TwinMap = std::unordered_map<const ir::Value*, ir::Value*>;

class Twinner {
public:
    Twinner(const Twinner&) = delete;
    Twinner& operator=(const Twinner&) = delete;

    /// Rewrites every function. `given` has the twins of the entry's parameters.
    void run(const TwinMap& given);
    /// Zero, or null, for a value that has none.
    ir::Value* twin(const ir::Value* value) const;

protected:
    /// Twins are named as their originals, after the prefix.
    Twinner(ir::Module& module, const analysis::PointsTo& points_to, const analysis::Activity& activity,
            std::string prefix);
    ~Twinner() = default;

    virtual bool has_twin(const ir::Value* value) const { return activity_.has_shadow(value); }
    /// Follows an operation that has neither regions nor a callee.
    virtual void add_twin(ir::Builder& builder, ir::Op* op) = 0;
    /// The shadow of fresh memory.
    virtual ir::Value* allocate(const ir::Builder& builder, const ir::Op* op) = 0;
    /// Sees the copy of an operation that is about to run on a shadow.
    virtual void adapt(const ir::Op* /*original*/, ir::Op* /*copy*/) {}

    /// Does to the shadow what an operation does with pointers and vectors.
    void follow_pointers(ir::Builder& builder, const ir::Op* op);
    /// The cell for a load or a store. See Note [Adjoints by address].
    ir::Op* find_cell(const ir::Builder& builder, const ir::Op* access) const;
    /// Whether a store is to a parameter that was passed by value. What is written there is not the caller's business,
    /// though the shadow is the caller's. Throws ir::Error if that is not known.
    bool is_in_copy(const ir::Op* store) const;
    void set_twin(const ir::Value* value, ir::Value* added);

    ir::Module& module_;
    const analysis::PointsTo& points_to_;
    const analysis::Activity& activity_;
    TwinMap twins_;

private:
    /// The parameters and results that have twins. Those follow the originals, in order.
    struct Signature {
        std::vector<std::size_t> parameters, results;
    };

    std::string name_for(const ir::Value* value) const { return value->name.empty() ? "" : prefix_ + value->name; }
    void extend_signature(ir::Function* function);
    ir::Value* mirror(ir::Builder& builder, const ir::Op* op);
    void check_shadow(const ir::Builder& builder, ir::Value* vector) const;
    void rewrite_regions(ir::Op* op);
    void rewrite_call(ir::Op* op);
    void rewrite(ir::Block* block);

    std::string prefix_;
    /// Each derivative of a derivative has a table of cells to itself.
    std::size_t table_ = 0;
    std::map<const ir::Function*, Signature> signatures_;
};

}  // namespace adjoin::autodiff
