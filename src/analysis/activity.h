// Which values and objects carry a derivative, and which pointers need a shadow to find it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "analysis/points_to.h"

namespace adjoin::analysis {

enum class Derivative : std::uint8_t { Grad, Vjp, Jvp, Hvp };

/// As in --emit, and at the end of the generated function's name.
inline std::string_view name_of(Derivative kind) {
    constexpr std::array names = {"grad", "vjp", "jvp", "hvp"};
    return names.at(static_cast<std::size_t>(kind));
}
/// Whether what the function writes for its caller counts, and not only its result.
inline bool has_outputs(Derivative kind) { return kind == Derivative::Vjp || kind == Derivative::Jvp; }
inline bool has_tangents(Derivative kind) { return kind == Derivative::Jvp || kind == Derivative::Hvp; }

/// Whether the generated function has an adjoint, or a tangent, for this parameter.
inline bool has_adjoint(const ir::Parameter& parameter, Derivative kind) {
    return !parameter.is_in_table && (parameter.is_wrt || (has_outputs(kind) && parameter.is_output));
}

/// A value is active if it depends on a chosen input and an output depends on it.
///
/// Note [Adjoints by address]
/// The caller's memory has a shadow only where an adjoint parameter provides one, and any of it may
/// overlap. So if the function writes floating values there, adjoints are found through a side table
/// keyed by address: a store makes a cell, and a load uses the cell if there is one, else its shadow.
/// A vjp that has an adjoint for all the memory it touches needs no table. The same goes for tangents and a jvp.
class Activity {
public:
    Activity(const ir::Module& module, const PointsTo& points_to, Derivative kind);

    bool is_active(const ir::Value* value) const { return flag(varied_, value) && flag(useful_, value); }
    bool is_active(int object) const { return active_objects_.contains(object); }
    /// Whether it is in a parameter that is passed by value, and has an adjoint.
    bool is_copy(int object) const { return copies_.contains(object); }
    bool holds_active(const ir::Value* address) const { return meets(points_to_.of(address), active_objects_); }
    bool holds_varied(const ir::Value* address) const { return meets(points_to_.of(address), varied_objects_); }
    /// Whether a foreign call may have written something there that it made from a varied value.
    bool may_be_printed(const ir::Value* address) const { return meets(points_to_.of(address), printed_); }
    bool is_varied(const ir::Value* value) const { return flag(varied_, value); }
    /// Whether it loads an active value, or stores where one may be.
    bool is_active_access(const ir::Op* op) const;
    bool has_shadow(const ObjectSet& objects) const;
    bool has_shadow(const ir::Value* pointer) const {
        return has_shadow(points_to_.of(pointer)) && may_reach_float(pointer->type);
    }
    /// Whether the pointer may also point to memory that has no shadow, so that its shadow is null.
    bool may_lack_shadow(const ir::Value* pointer) const;
    Derivative kind() const { return kind_; }
    /// A varied value that an operation reads, directly or from memory, then the one that this came from, and so on.
    std::vector<const ir::Value*> sources(const ir::Op* op) const;
    bool uses_table() const { return !tabled_.empty(); }
    bool uses_table(const ir::Value* address) const { return meets(points_to_.of(address), tabled_); }

private:
    static bool flag(const std::vector<bool>& flags, const ir::Value* value) {
        return static_cast<std::size_t>(value->id) < flags.size() && flags[value->id];
    }
    static bool meets(const ObjectSet& a, const ObjectSet& b);
    void mark(std::vector<bool>& flags, const ir::Value* value);
    void mark(ObjectSet& marked, const ObjectSet& objects);
    void spread(ir::Op* op);
    void spread_foreign(const ir::Op* op);
    void spread_matrix(const ir::Op* op);
    const ir::Value* first_source(const ir::Op* op) const;
    void vary(const ObjectSet& objects, const ir::Value* cause);
    void choose_table(const ir::Module& module);
    void choose_shadows(const ir::Module& module);

    const PointsTo& points_to_;
    std::vector<bool> varied_, useful_;
    ObjectSet varied_objects_, useful_objects_, active_objects_;
    /// The outside objects that may be written, and those for which the caller passes an adjoint.
    ObjectSet writable_outside_, with_adjoint_;
    /// Those of the first that may overlap each other.
    ObjectSet aliased_;
    ObjectSet shadowed_, tabled_, printed_, copies_;
    /// What first made a value, or an object, varied.
    std::unordered_map<const ir::Value*, const ir::Value*> causes_;
    std::map<int, const ir::Value*> object_causes_;
    Derivative kind_;
    bool changed_ = false;
};

/// Whether a derivative flows from the operands of this operation to its result.
bool is_differentiable(const ir::Op* op);

}  // namespace adjoin::analysis
