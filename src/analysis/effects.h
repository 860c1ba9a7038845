// What each operation, with all that it contains or calls, may read and write.
#pragma once

#include <unordered_map>

#include "analysis/points_to.h"

namespace adjoin::analysis {

/// Parts of objects, told apart by the type of the access; a null type is the whole object.
class Places {
public:
    void add(int object, const ir::Type* type) { places_.emplace(object, type); }
    void add(const Places& other) { places_.insert(other.places_.begin(), other.places_.end()); }
    void remove(const ObjectSet& objects) {
        std::erase_if(places_, [&](const auto& place) { return objects.contains(place.first); });
    }
    bool overlaps(const Places& other) const;
    ObjectSet objects() const;
    std::size_t size() const { return places_.size(); }

private:
    std::set<std::pair<int, const ir::Type*>> places_;
};

struct Footprint {
    Places reads;
    Places writes;
    /// It may leave the function early, or has another effect that is no write.
    bool may_throw = false;
    bool may_free = false;
};

class Effects {
public:
    Effects(const ir::Module& module, const PointsTo& points_to);

    const Footprint& of(const ir::Op* op);
    const Footprint& of(const ir::Function* function) const { return functions_.at(function); }
    /// What one of the addresses that an operation writes to stands for.
    Places written_at(const ir::Value* address, const ir::Op* op) const;
    /// What may be written after `op` has run, until `scope` ends. In a loop, that includes what comes before.
    const Places& writes_after(const ir::Op* op, const ir::Block* scope);

private:
    Footprint direct(const ir::Op* op) const;
    void add(Places& places, const ObjectSet& objects, const ir::Type* type) const;

    const PointsTo& points_to_;
    std::unordered_map<const ir::Op*, Footprint> ops_;
    std::unordered_map<const ir::Function*, Footprint> functions_;
    /// Operations share one set for as long as it does not grow.
    std::map<std::pair<const ir::Op*, const ir::Block*>, const Places*> later_;
    std::deque<Places> later_storage_;
};

}  // namespace adjoin::analysis
