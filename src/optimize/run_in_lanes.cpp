// Chooses the loops that run in lanes: an independent loop as a whole, and elsewhere the innermost ones.
#include <algorithm>
#include <utility>

#include "analysis/sums.h"
#include "ir/builder.h"
#include "optimize/passes.h"
#include "optimize/prepare_lanes.h"
#include "optimize/widen.h"

namespace adjoin::optimize {
namespace {

using namespace ir;
using analysis::Obstacle;
using analysis::Shape;

/// In rough cycles: of one iteration, and of four in lanes.
struct Cost {
    double scalar = 0, in_lanes = 0;
};

bool has_vector_form(MathFunction function) {
    using enum MathFunction;
    return function <= erfc || (function >= fabs && function <= trunc) || (function >= pow && function <= fmax) ||
           function == sign;
}

bool is_call(const Op* op) {
    using enum MathFunction;
    return op->is(Opcode::Math) && op->math != fabs && op->math != sign && op->math != sqrt &&
           (op->math < floor || op->math > trunc);
}

Cost cost_of_access(const Op* op, const Op* loop, const analysis::Shapes& shapes) {
    const Value* address = op->operands[0];
    const double one = op->is(Opcode::AddTo) ? 2 : 1;
    const auto stripe = analysis::stripe_of(op, loop);
    const bool is_dense = stripe && stripe->stride == analysis::Polynomial(1) && address->defined_by(Opcode::Index) &&
                          !address->type->element->is(TypeKind::Bool);
    if (shapes.is_uniform(address) || is_dense) return {one, one};
    return {one, 4 * one + (shapes.of(address) == Shape::Varying ? 6 : 3)};
}

Cost cost_of(const Block* block, const Op* loop, const analysis::Shapes& shapes) {
    constexpr double usual_trips = 8;
    constexpr double call = 20;
    Cost total;
    for (const Op* op : block->ops) {
        Cost own;
        const Shape shape = op->results.empty() ? Shape::Uniform : shapes.of(op->result());
        if (op->is(Opcode::Load) || op->is(Opcode::Store) || op->is(Opcode::AddTo) || is_vector_op(op))
            own = cost_of_access(op, loop, shapes);
        else if (op->is(Opcode::Math))
            own = is_call(op) ? Cost{call, has_vector_form(op->math) || shape == Shape::Uniform ? 1.5 * call : 5 * call}
                              : Cost{4, 5};
        else if (op->is(Opcode::Div) || op->is(Opcode::Rem))
            own = {4, op->result()->type->is_float() || op->operands[1]->is_constant() || shape == Shape::Uniform
                          ? 5.0
                          : 22.0};
        else if (op->is(Opcode::Scale))
            own = {3, 3};
        else if (shape == Shape::Varying && is_pure(op) && !is_address_step(op))
            own = {1, 1};
        for (const Block* region : op->regions) {
            const Cost inner = cost_of(region, loop, shapes);
            const bool is_test = op->is(Opcode::If) && op->operands[0]->defined_by(Opcode::Within);
            const double share = op->is_loop() ? usual_trips : is_test ? 1 : 0.5;
            own.scalar += share * inner.scalar;
            own.in_lanes +=
                op->is(Opcode::If) && !shapes.is_uniform(op->operands[0]) ? 2 + inner.in_lanes : share * inner.in_lanes;
        }
        // A branch on data is often mispredicted.
        if (op->is(Opcode::If) && !shapes.is_uniform(op->operands[0])) own.scalar += 4;
        total.scalar += own.scalar;
        total.in_lanes += own.in_lanes;
    }
    return total;
}

struct Traits {
    bool has_loops = false, has_calls = false;
    /// Around a call, more registers only mean more to save.
    bool calls_in_deepest = false;
    /// Compilers vectorise it by themselves.
    bool is_plain = true;
};

Traits traits_of(const Op* loop) {
    Traits traits;
    int writes = 0;
    int deepest = 0;
    walk(loop->body(), [&](const Op* op) {
        traits.has_loops = traits.has_loops || op->is_loop();
        traits.has_calls = traits.has_calls || is_call(op);
        int depth = 0;
        for (const Op* outer = enclosing_loop(op->parent); outer != loop; outer = enclosing_loop(outer->parent))
            ++depth;
        if (depth >= deepest) traits.calls_in_deepest = is_call(op) || (depth == deepest && traits.calls_in_deepest);
        deepest = std::max(deepest, depth);
        if (op->is(Opcode::Store) || op->is(Opcode::AddTo)) ++writes;
        if (!op->regions.empty() || op->is(Opcode::Math) || op->is(Opcode::Scale) || op->is(Opcode::Select))
            traits.is_plain = false;
    });
    traits.is_plain = traits.is_plain && writes <= 2 &&
                      std::ranges::none_of(loop->results, [](const Value* sum) { return sum->type->is_float(); });
    return traits;
}

/// Whether a second register of lanes pays: it runs while the first waits on a chain of operations.
bool goes_wide(const Op* loop, const Traits& traits) {
    // With GCC 12 and AVX2, a second register doubles the time of a body of more than about 550 operations.
    constexpr std::size_t most_wide = 500;
    return is_independent(loop->plan) && (traits.has_loops ? !traits.calls_in_deepest : traits.has_calls) &&
           count_ops(loop->body()) <= most_wide;
}

class Chooser {
public:
    Chooser(Module& module, int width) : module_(module), width_(width), points_to_(module) {}

    void prepare(const Function& function) {
        std::vector<Op*> loops;
        walk(function.body, [&](Op* op) {
            if (is_independent(op->plan)) loops.push_back(op);
        });
        const analysis::Uses uses(function.body);
        std::vector<std::pair<Op*, analysis::Shapes>> feasible;
        for (Op* loop : loops)
            if (!obstacle_to(loop, uses, false)) feasible.emplace_back(loop, analysis::Shapes(loop, points_to_));
        for (const auto& [loop, shapes] : feasible) lift_accesses(module_, loop, shapes);
    }

    /// Turns away the independent loops that will get no lanes, so that their inner loops can.
    bool turn_away(const Function& function) {
        std::vector<Op*> loops;
        const analysis::Uses uses(function.body);
        walk(function.body, [&](Op* op) {
            const auto obstacle = is_independent(op->plan) ? obstacle_to(op, uses) : std::nullopt;
            if (obstacle) loops.emplace_back(op)->lanes_note = obstacle->text();
        });
        return std::ranges::count_if(loops, [&](const Op* loop) { return restore_bounds(module_, loop); }) > 0;
    }

    void run(Block* block, const analysis::Uses& uses) {
        Builder builder(module_, block);
        for (Op* op : std::exchange(block->ops, {})) {
            builder.origin = op->origin;
            builder.reverses = op->reverses;
            // What is before the loop has to be in its block, for the analyses.
            builder.append(op);
            const auto obstacle = !op->lanes_note.empty() ? Obstacle{op->lanes_note}
                                  : op->is(Opcode::For)   ? obstacle_to(op, uses)
                                                          : Obstacle{"its length is not known beforehand"};
            if (obstacle) {
                if (op->is_loop()) op->lanes_note = obstacle->text();
                if (is_independent(op->plan)) restore_bounds(module_, op);
                for (Block* region : op->regions) run(region, uses);
                continue;
            }
            const Traits traits = traits_of(op);
            const analysis::Shapes shapes(op, points_to_);
            const analysis::Dependences dependences = analysis::find_dependences(module_, op, points_to_);
            if (traits.is_plain && dependences.tests.empty() && find_neighbours(op, shapes).empty()) {
                op->lanes_note = "it is so simple that the compiler vectorises it";
                op->descending = false;
                continue;
            }
            const auto search = analysis::find_search(op, uses);
            const int width = width_ != 0 ? width_ : search || goes_wide(op, traits) ? wide_lanes : 0;
            constexpr std::size_t most_light = 100;
            const bool is_light = !traits.has_loops && !traits.has_calls && count_ops(op->body()) <= most_light;
            block->ops.pop_back();
            widen(builder, op, {points_to_, shapes, dependences, search, width, is_light});
        }
    }

private:
    std::optional<Obstacle> obstacle_to(Op* loop, const analysis::Uses& uses, bool must_pay = true) const {
        const Traits traits = traits_of(loop);
        const auto search = analysis::find_search(loop, uses);
        for (std::size_t i = 0; i < loop->results.size() && !search; ++i)
            if (const std::string& name = loop->results[i]->name; !analysis::is_sum(loop, i, uses))
                return Obstacle{
                    (name.empty() ? "a value" : "'" + name + "'") + " passes from one iteration to the next",
                    loop->next()[i]->op ? loop->next()[i]->op->origin : nullptr};
        if (traits.has_loops && !is_independent(loop->plan))
            return Obstacle{"it is not reversed one iteration at a time, so only its inner loops can have them"};
        const analysis::Shapes shapes(loop, points_to_);
        if (auto obstacle = shapes.obstacle()) return obstacle;
        const analysis::Dependences dependences = analysis::find_dependences(module_, loop, points_to_);
        if (dependences.obstacle) return dependences.obstacle;
        for (const Op* access : dependences.tested)
            if (access->is(Opcode::AddTo) && shapes.is_uniform(access->operands[0]))
                return Obstacle{"all iterations add to memory that one of them may read"};
        const auto trips =
            (analysis::Polynomial(loop->operands[1]) - analysis::Polynomial(loop->operands[0])).constant();
        if (trips && *trips < (traits.has_calls && !traits.has_loops ? 4 : 8)) return Obstacle{"it is too short"};
        // A sum in order waits for each addition.
        const Cost cost = cost_of(loop->body(), loop, shapes);
        const double scalar = std::max(cost.scalar, loop->results.empty() ? 0.0 : 6.0);
        if (must_pay && width_ == 0 && cost.in_lanes > (traits.has_loops || traits.has_calls ? 3.3 : 2.3) * scalar)
            return Obstacle{"lanes would spend more on gathering, scattering and masks than they save"};
        return std::nullopt;
    }

    Module& module_;
    int width_;
    analysis::PointsTo points_to_;
};

}  // namespace

void run_in_lanes(Module& module, int width) {
    for (Function* function : module.functions) clear_loops(module, *function);
    Function& entry = *module.entry.function;
    Chooser(module, width).prepare(entry);
    promote_slots(module, entry);
    if (Chooser(module, width).turn_away(entry)) {
        tidy(module, entry);
        clear_loops(module, entry);
    }
    Chooser chooser(module, width);
    for (const Function* function : module.functions) {
        chooser.run(function->body, analysis::Uses(function->body));
        resolve_all(function->body);
    }
}

}  // namespace adjoin::optimize
