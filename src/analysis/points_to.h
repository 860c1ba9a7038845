// Which objects each pointer may point into. One answer holds for the whole module, whatever the order of execution.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "ir/ir.h"

namespace adjoin::analysis {

/// Numbers of objects.
using ObjectSet = std::set<int>;

/// All the memory made by one operation, or all that the caller offers through one parameter or global.
struct Object {
    /// What allocates it; null for memory outside the function.
    ir::Op* site = nullptr;
    /// The number of the entry's parameter through which it is reached, or -1.
    int parameter = -1;
    /// It is reached through a `part` of that parameter.
    bool is_part = false;
    /// It overlaps no other object.
    bool is_unaliased = false;
    bool read_only = false;
    /// It is the memory that an opaque class, or a vector filled by a foreign call, keeps for another object.
    bool is_interior = false;
    bool has_floats = false;
    /// The function allocates it for one of the caller's vectors.
    bool is_handed_out = false;

    /// Outside objects may overlap each other.
    bool is_outside() const { return site == nullptr; }
};

class PointsTo {
public:
    /// Stands for every outside object, where overlap matters.
    static constexpr int outside = 0;

    explicit PointsTo(const ir::Module& module);

    const ObjectSet& of(const ir::Value* pointer) const;
    /// What the pointers, or the vectors, at an address may point into.
    ObjectSet held_at(const ir::Value* address) const;
    /// What is stored into an object, by the type of the pointer or vector that holds it.
    const std::map<std::pair<int, const ir::Type*>, ObjectSet>& contents() const { return contents_; }
    const Object& object(int number) const { return objects_[static_cast<std::size_t>(number)]; }
    int object_count() const { return static_cast<int>(objects_.size()); }
    /// What a foreign operation can read, and what it can write.
    const ObjectSet& read_by(const ir::Op* op) const { return foreign_.at(op).first; }
    const ObjectSet& written_by(const ir::Op* op) const { return foreign_.at(op).second; }
    /// The interior objects, by the object and the type of the part that owns each.
    const std::map<std::pair<int, const ir::Type*>, int>& interiors() const { return interiors_; }
    bool may_be_outside(const ir::Value* pointer) const;

private:
    int add_object(Object object);
    void seed(ir::Op* op);
    void propagate(ir::Op* op);
    void release_escaped();
    void propagate_foreign(const ir::Op* op);
    int interior(int owner, const ir::Type* part);
    void reach(int number, const ir::Type* seen_as, ObjectSet& reached);
    void fill(int holder, const ir::Type* type, const ObjectSet& targets);
    void add(ObjectSet& to, const ObjectSet& from);
    void hold(const ir::Value* address, const ObjectSet& targets);

    std::vector<Object> objects_;
    std::vector<ObjectSet> targets_;
    std::map<std::pair<int, const ir::Type*>, ObjectSet> contents_;
    std::map<const ir::Op*, int> buffers_;
    /// What the pointers that the arena keeps point into, by their type.
    std::map<const ir::Type*, ObjectSet> kept_;
    std::map<std::string, int> globals_;
    std::map<std::pair<int, const ir::Type*>, int> interiors_;
    std::map<const ir::Op*, std::pair<ObjectSet, ObjectSet>> foreign_;
    /// What `reach` has found in this round.
    std::map<std::pair<int, const ir::Type*>, ObjectSet> reached_;
    bool changed_ = false;
};

}  // namespace adjoin::analysis
