// How each value of a loop's body differs between iterations that run side by side.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "analysis/obstacle.h"
#include "analysis/points_to.h"

namespace adjoin::analysis {

enum class Shape : std::uint8_t {
    Uniform,  ///< The same in every lane.
    Strided,  ///< The first lane's value plus a uniform multiple of the lane's number.
    Varying,
};

class Shapes {
public:
    Shapes(ir::Op* loop, const PointsTo& points_to);

    Shape of(const ir::Value* value) const;
    bool is_uniform(const ir::Value* value) const { return of(value) == Shape::Uniform; }
    /// Whether the pointer leads to memory that an iteration allocates. Lanes share the pointer, and
    /// each element holds all their values if they differ.
    bool is_private(const ir::Value* pointer) const;
    bool holds_lanes(int object) const { return varying_objects_.contains(object); }
    /// Whether a write to private memory must spare the lanes that do not take its branch.
    bool needs_mask(const ir::Op* write) const;
    /// Whether it is the address of an element of private memory, and each lane asks for another.
    bool is_picked(const ir::Value* address) const;
    /// The first operation that has no form in lanes.
    std::optional<Obstacle> obstacle() const;

private:
    void raise(const ir::Value* value, Shape shape);
    void visit(ir::Op* op);
    Shape result_shape(const ir::Op* op) const;
    bool is_private(int object) const;
    bool is_feasible(const ir::Op* op) const;
    bool is_feasible(const ir::Value* value) const;

    ir::Op* loop_;
    const PointsTo& points_to_;
    std::unordered_map<const ir::Value*, Shape> shapes_;
    ObjectSet varying_objects_;
    bool changed_ = false;
};

}  // namespace adjoin::analysis
