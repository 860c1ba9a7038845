#include "analysis/linear_solves.h"

#include <algorithm>
#include <utility>

#include "analysis/extents.h"

namespace adjoin::analysis {

using namespace ir;

namespace {

/// `target[i] += factor * source[i]`, or `-=`.
struct Update {
    Op* store;
    Value *target, *factor, *source;
    bool subtracts;
};

/// The array whose element at the loop's index is at an address; null if it is not such.
Value* array_at(const Value* address, const Op* loop) {
    const Op* element = address->defined_by(Opcode::Index);
    return element && Polynomial(element->operands[1]) == Polynomial(loop->index()) &&
                   !is_defined_in(element->operands[0], loop)
               ? element->operands[0]
               : nullptr;
}

Value* array_read(const Value* value, const Op* loop) {
    return value->defined_by(Opcode::Load) ? array_at(value->op->operands[0], loop) : nullptr;
}

std::optional<Update> as_update(Op* store) {
    const Op* loop = store->parent->owner;
    const Op* sum = store->is(Opcode::Store) ? store->operands[1]->op : nullptr;
    if (!sum || !loop->is(Opcode::For) || !sum->result()->type->is_float() || sum->code > Opcode::Sub)
        return std::nullopt;
    Value* target = array_at(store->operands[0], loop);
    const std::size_t side = sum->is(Opcode::Sub) || array_read(sum->operands[0], loop) == target ? 0 : 1;
    const Op* product = sum->operands[1 - side]->defined_by(Opcode::Mul);
    if (!target || array_read(sum->operands[side], loop) != target || !product) return std::nullopt;
    const std::size_t place = is_defined_in(product->operands[0], loop) ? 1 : 0;
    Update update = {store, target, product->operands[place], array_read(product->operands[1 - place], loop),
                     sum->is(Opcode::Sub)};
    if (update.factor->defined_by(Opcode::Neg)) {
        update.factor = update.factor->op->operands[0];
        update.subtracts = !update.subtracts;
    }
    if (!update.source || is_defined_in(update.factor, loop)) return std::nullopt;
    return update;
}

enum class Degree : std::uint8_t { Constant, Linear, Other };

/// How each value and object that an iteration makes depends on the direction.
class Degrees {
public:
    Degrees(Op* loop, const LinearSolve& solve, const PointsTo& points_to)
        : direction_(points_to.of(solve.direction)), points_to_(points_to) {
        for (const Value* carried : loop->carried()) raise(values_[carried], Degree::Other);
        for (const Value* array : {solve.solution, solve.residual})
            for (const int object : points_to.of(array)) objects_[object] = Degree::Other;
        for (const int object : direction_) raise(objects_[object], Degree::Linear);
        while (std::exchange(changed_, false)) walk(loop->body(), [&](Op* op) { visit(op); });
    }

    Degree at(const Value* address) {
        Degree degree = Degree::Constant;
        for (const int object : points_to_.of(address)) degree = std::max(degree, objects_[object]);
        return degree;
    }

private:
    void raise(Degree& degree, Degree to) {
        changed_ = changed_ || to > degree;
        degree = std::max(degree, to);
    }

    Degree of_result(const Op* op) {
        if (op->is(Opcode::Load)) return at(op->operands[0]);
        Degree highest = Degree::Constant;
        for (const Value* operand : op->operands) highest = std::max(highest, values_[operand]);
        const auto is_constant = [&](std::size_t i) { return values_[op->operands[i]] == Degree::Constant; };
        const bool is_linear = op->code <= Opcode::Sub || op->is(Opcode::Neg) ||
                               (op->is(Opcode::Select) && is_constant(0)) || op->is(Opcode::Cast) ||
                               (op->is(Opcode::Mul) && (is_constant(0) || is_constant(1))) ||
                               (op->is(Opcode::Div) && is_constant(1));
        return (is_linear && op->result()->type->is_float()) || highest == Degree::Constant ? highest : Degree::Other;
    }

    void visit(Op* op) {
        if (!op->regions.empty())
            for_each_flow(op, [&](const Value* from, const Value* to) { raise(values_[to], values_[from]); });
        else if (op->results.size() == 1)
            raise(values_[op->result()], of_result(op));
        if (!op->is(Opcode::Store)) return;
        for (const int object : points_to_.of(op->operands[0]))
            if (!direction_.contains(object)) raise(objects_[object], values_[op->operands[1]]);
    }

    ObjectSet direction_;
    const PointsTo& points_to_;
    std::map<const Value*, Degree> values_;
    std::map<int, Degree> objects_;
    bool changed_ = true;
};

bool is_sound(Op* loop, const LinearSolve& solve, const PointsTo& points_to) {
    const Values& first = solve.solution_update->parent->owner->operands;
    const Values& second = solve.residual_update->parent->owner->operands;
    const Values steady = {solve.solution, solve.direction, solve.residual, first[0], first[1], second[0], second[1]};
    bool holds = std::ranges::none_of(steady, [&](const Value* value) { return is_defined_in(value, loop); });
    const auto meets = [&](const Op* store, const Value* array) {
        return std::ranges::any_of(points_to.of(store->operands[0]),
                                   [&](int object) { return points_to.of(array).contains(object); });
    };
    walk(loop->body(), [&](const Op* op) {
        if (!op->is(Opcode::Store)) return;
        holds = holds && (op == solve.solution_update || !meets(op, solve.solution)) &&
                (op == solve.residual_update || !meets(op, solve.residual)) &&
                (solve.is_in_direction(op->operands[0]) || !meets(op, solve.direction));
    });
    return holds && Degrees(loop, solve, points_to).at(solve.product) == Degree::Linear;
}

}  // namespace

std::optional<LinearSolve> find_linear_solve(Op* loop, const PointsTo& points_to) {
    std::vector<Update> updates;
    walk(loop->body(), [&](Op* op) {
        const auto update = as_update(op);
        if (update && is_defined_in(update->factor, loop) && enclosing_loop(op->parent->owner->parent) == loop)
            updates.push_back(*update);
    });
    for (const Update& x : updates)
        for (const Update& r : updates) {
            const LinearSolve solve = {
                x.store, r.store, x.target, x.source, r.target, r.source, x.subtracts != r.subtracts};
            if (x.target != r.target && x.factor == r.factor && is_sound(loop, solve, points_to)) return solve;
        }
    return std::nullopt;
}

std::optional<Obstacle> find_side_result(Op* loop, const LinearSolve& solve, const PointsTo& points_to,
                                         const Activity& activity) {
    const std::string only = "conjugate gradients give a derivative only to one solution array, ";
    for (const Value* result : loop->results)
        if (activity.is_active(result))
            return Obstacle{only + "but '" + result->name + "' needs one too", loop->origin};
    const Op* own_sum = solve.solution_update->operands[1]->op;
    const Value* step = as_update(solve.solution_update).value_or(Update()).factor;
    const auto meets = [&](const Value* address, const ObjectSet& objects) {
        return std::ranges::any_of(points_to.of(address), [&](int object) { return objects.contains(object); });
    };
    std::optional<Obstacle> found;
    ObjectSet others;
    walk(loop->body(), [&](Op* op) {
        if (op->is(Opcode::Load) && activity.is_active(op->result()) &&
            meets(op->operands[0], points_to.of(solve.solution)) &&
            std::ranges::count(own_sum->operands, op->result()) == 0)
            found = {only + "which the steps must not depend on", op->origin};
        if (!op->is(Opcode::Store) || op == solve.solution_update || op == solve.residual_update) return;
        if (const auto update = as_update(op); update && update->factor == step)
            found = {only + "but this one moves with it", op->origin};
        // What vanishes at the solution has no derivative to lose.
        if (!meets(op->operands[0], points_to.of(solve.direction)) &&
            !meets(op->operands[0], points_to.of(solve.product)))
            for (const int object : points_to.of(op->operands[0])) others.insert(object);
    });
    bool is_after = false;
    walk(outermost(loop->parent), [&](const Op* op) {
        if (!found && is_after && op->is(Opcode::Load) && !is_inside(op->parent, loop) &&
            activity.is_active(op->result()) && meets(op->operands[0], others))
            found = {only + "but this reads another that the loop writes", op->origin};
        is_after = is_after || op == loop;
    });
    return found;
}

}  // namespace adjoin::analysis
