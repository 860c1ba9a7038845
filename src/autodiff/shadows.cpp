#include "autodiff/shadows.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "analysis/replays.h"
#include "ir/builder.h"
#include "ir/clone.h"
#include "ir/names.h"

namespace adjoin::autodiff {
namespace {

using namespace ir;

/// Whether the block's reverse sweep runs at its own end, while its slots still exist.
bool reverses_in_place(const Module& module, const Block* block) {
    return block == module.entry.function->body || (block->owner && ir::reverses_in_place(block->owner->plan));
}

void find_lasting(const Module& module, const analysis::PointsTo& points_to, analysis::Effects& effects,
                  Shadows& result) {
    const Function* entry = module.entry.function;
    std::map<const Block*, analysis::Replay> replays;
    walk(entry->body, [&](const Op* loop) {
        if (loop->plan != LoopPlan::Snapshots) return;
        const analysis::Replay& replay = replays.try_emplace(loop->body(), loop->body(), effects).first->second;
        walk(loop->body(), [&](Op* op) { op->is_dropped_on_replay = op->is(Opcode::Store) && replay.is_unread(op); });
    });
    for (const Function* function : module.functions)
        walk(function->body, [&](const Op* op) {
            if (info(op->code).effect != Effect::Reads && !op->is(Opcode::Matrix)) return;
            const Block* scope = op->parent;
            while (scope->owner && !reverses_in_place(module, scope)) scope = scope->owner->parent;
            const analysis::Places& later =
                function == entry ? effects.writes_after(op, scope) : effects.of(entry).writes;
            const auto is_gone = [&](int object) {
                const Op* site = points_to.object(object).site;
                return site && site->is(Opcode::Slot) && !reverses_in_place(module, site->parent);
            };
            for (const MatrixArgument& view : matrix_arguments(op))
                if (view.is_kept() && !effects.written_at(view.first(), op).overlaps(later) &&
                    std::ranges::none_of(points_to.of(view.first()), is_gone))
                    result.lasting_views.emplace(op, view.position);
            if (op->is(Opcode::Matrix)) return;
            const bool is_lasting =
                !effects.of(op).reads.overlaps(later) ||
                (replays.contains(scope) && op->is(Opcode::Load) && replays.at(scope).is_lasting(op));
            if (is_lasting && std::ranges::none_of(points_to.of(op->operands[0]), is_gone))
                result.repeatable.insert(op);
        });
}

/// Collects the stores of passive values to local memory that holds no active value yet: they have no adjoint to clear.
class FirstStores {
public:
    FirstStores(const analysis::PointsTo& points_to, const analysis::Activity& activity, analysis::Effects& effects)
        : points_to_(points_to), activity_(activity), effects_(effects) {}

    std::unordered_set<const Op*> found;

    void visit(const Block* block) {
        for (Op* op : block->ops) {
            if (op->is_loop()) walk(op, [&](const Op* nested) { note(nested); });
            note(op);
            for (const Block* region : op->regions) visit(region);
            if (!op->is(Opcode::Store) || !op->operands[1]->type->is_float() ||
                points_to_.may_be_outside(op->operands[0]) || activity_.uses_table(op->operands[0]))
                continue;
            if (std::ranges::none_of(points_to_.of(op->operands[0]),
                                     [&](int object) { return filled_.contains(object); }))
                found.insert(op);
        }
    }

private:
    void note(const Op* op) {
        if (op->callee || op->is(Opcode::Matrix) || (op->is(Opcode::Store) && activity_.is_varied(op->operands[1])))
            filled_.merge(effects_.of(op).writes.objects());
    }

    const analysis::PointsTo& points_to_;
    const analysis::Activity& activity_;
    analysis::Effects& effects_;
    analysis::ObjectSet filled_;
};

class Shadower {
public:
    Shadower(Module& module, const analysis::PointsTo& points_to, const analysis::Activity& activity,
             analysis::Derivative kind, Shadows& result)
        : module_(module), points_to_(points_to), activity_(activity), kind_(kind), result_(result) {}

    void run(const std::unordered_map<const Value*, Value*>& given) {
        shadows_ = given;
        for (Function* function : module_.functions)
            if (function != module_.entry.function) extend_signature(function);
        for (Function* function : module_.functions) {
            rewrite(function->body);
            for (const std::size_t number : signatures_[function].results)
                function->body->yields.push_back(shadow(function->body->yields[number]));
        }
    }

private:
    /// The parameters and results that have shadows. Those follow the originals, in order.
    struct Signature {
        std::vector<std::size_t> parameters, results;
    };

    void extend_signature(Function* function) {
        Signature& signature = signatures_[function];
        const Values parameters = function->body->arguments;
        for (std::size_t i = 0; i < parameters.size(); ++i) {
            if (!activity_.has_shadow(parameters[i])) continue;
            signature.parameters.push_back(i);
            Value* added = shadows_[parameters[i]] =
                module_.add_argument(function->body, parameters[i]->type, adjoint_name(parameters[i]));
            added->is_reference = parameters[i]->is_reference && !activity_.may_lack_shadow(parameters[i]);
        }
        for (std::size_t i = 0; i < function->body->yields.size(); ++i) {
            if (!activity_.has_shadow(function->body->yields[i])) continue;
            signature.results.push_back(i);
            function->result_types.push_back(function->body->yields[i]->type);
        }
    }

    Value* shadow(const Value* pointer) {
        const auto found = shadows_.find(pointer);
        return found == shadows_.end() ? module_.zero(pointer->type) : found->second;
    }

    /// Repeats an operation on the shadow of its first operand, unless that is null.
    Value* mirror(Builder& builder, const Op* op) {
        Value* address = shadow(op->operands[0]);
        if (address->is_constant() && !activity_.may_lack_shadow(op->operands[0]) &&
            !points_to_.of(op->operands[0]).empty())
            throw std::logic_error("at a pointer that should have a shadow");
        const auto repeat = [&] {
            Op* copy = Cloner(module_).clone(op);
            copy->operands[0] = address;
            if (op->is(Opcode::Store) || op->is(Opcode::VectorSwap)) copy->operands[1] = shadow(op->operands[1]);
            if (op->is(Opcode::VectorRelease)) copy->code = Opcode::Retain;
            if (result_.repeatable.contains(op)) result_.repeatable.insert(copy);
            builder.append(copy);
            if (copy->results.empty()) return address;
            copy->result()->name.clear();
            return copy->result();
        };
        // Writes of pointers and vectors reach only local memory, which always has a shadow.
        if (op->results.empty() || !activity_.may_lack_shadow(op->operands[0])) return repeat();
        return builder.choose(builder.binary(Opcode::Ne, address, module_.zero(address->type)), repeat,
                              [&] { return module_.zero(op->result()->type); });
    }

    Value* allocate(const Builder& builder, const Op* op) {
        if (const auto lent = shadows_.find(op->shadow_lender); lent != shadows_.end()) return lent->second;
        const Type* type = op->result()->type;
        Op* twin = nullptr;
        if (op->pool != 0)
            (twin = builder.emit(Opcode::Alloc, op->operands, type))->pool = -op->pool;
        else if (!op->is(Opcode::Slot))
            twin = builder.emit(Opcode::Reserve, op->operands, type);
        else if (reverses_in_place(module_, op->parent))
            twin = builder.emit(Opcode::Slot, {}, type);
        else
            twin = builder.emit(Opcode::Reserve, {module_.integer(module_.types.int_type(), 1)}, type);
        twin->zeroed = true;
        return twin->result();
    }

    void locate_adjoint(const Builder& builder, const Op* op) {
        Value* address = op->operands[0];
        if (!activity_.uses_table(address)) {
            result_.adjoints[op] = {shadow(address), activity_.may_lack_shadow(address)};
            return;
        }
        Op* cell = builder.emit(op->is(Opcode::Load) ? Opcode::CellToRead : Opcode::CellToWrite,
                                {address, shadow(address)}, address->type);
        cell->seeded = op->is(Opcode::Store) && kind_ == analysis::Derivative::Vjp;
        result_.adjoints[op] = {cell->result(), false};
    }

    void rewrite_regions(Op* op) {
        std::vector<std::size_t> numbers;
        const Values results = op->results;
        for (std::size_t i = 0; i < results.size(); ++i) {
            if (!activity_.has_shadow(results[i])) continue;
            numbers.push_back(i);
            if (op->is_loop()) {
                const Value* carried = op->carried()[i];
                shadows_[carried] = add_carried(module_, op, shadow(op->inits()[i]), adjoint_name(carried));
            } else {
                module_.add_result(op, results[i]->type, adjoint_name(results[i]));
            }
            shadows_[results[i]] = op->results.back();
        }
        for (Block* region : op->regions) {
            rewrite(region);
            for (std::size_t k = 0; k < numbers.size(); ++k) {
                if (op->is_loop())
                    op->next()[results.size() + k] = shadow(op->next()[numbers[k]]);
                else
                    region->yields.push_back(shadow(region->yields[numbers[k]]));
            }
        }
    }

    void rewrite_call(Op* op) {
        const Signature& signature = signatures_.at(op->callee);
        for (const std::size_t number : signature.parameters) op->operands.push_back(shadow(op->operands[number]));
        for (const std::size_t number : signature.results) {
            const Value* result = op->results[number];
            shadows_[result] = module_.add_result(op, result->type, adjoint_name(result));
        }
    }

    void check_shadow(const Builder& builder, Value* vector) {
        if (!activity_.has_shadow(vector) || activity_.may_lack_shadow(vector)) return;
        if (!vector->type->element->is(TypeKind::Vector)) {
            const std::string hole(1, static_cast<char>(Hole::Object));
            builder.emit(Opcode::Foreign, {vector, shadow(vector)})->text =
                "adjoin::check_layout(" + hole + ", " + hole + ")";
            return;
        }
        Value* size = builder.vector_size(vector);
        const std::string hole(1, static_cast<char>(Hole::Value));
        builder.emit(Opcode::Foreign, {size, builder.vector_size(shadow(vector))})->text =
            "adjoin::check_adjoint(" + hole + ", " + hole + ")";
    }

    /// The pointers in a shadow go back with those of its original. Its adjoints do not.
    void save_shadow(const Builder& builder, const Op* op) {
        if (!op->text.starts_with("journal().save") || !activity_.has_shadow(op->operands[0])) return;
        const Type* type = op->operands[0]->type->element;
        Values operands = op->operands;
        operands[0] = shadow(operands[0]);
        if (type->is_pointer() || type->is(TypeKind::Vector)) builder.runtime("journal().save", operands);
    }

    void shadow_matrix(const Builder& builder, const Op* op) {
        const std::vector<MatrixArgument> arguments = matrix_arguments(op);
        const auto is_active = [&](const MatrixArgument& view) {
            return view.has_derivative() && activity_.holds_active(view.first());
        };
        if (std::ranges::none_of(arguments,
                                 [&](const MatrixArgument& view) { return view.is_written() && is_active(view); }))
            return;
        const bool repeats = enclosing_loop(op->parent) || outermost(op->parent) != module_.entry.function->body;
        MatrixShadows& shadows = result_.matrices[op];
        for (const MatrixArgument& view : arguments) {
            MatrixShadow added = {{}, is_active(view) ? shadow(view.first()) : module_.zero(view.first()->type)};
            if (reverse_reads(op, shadows.size(), activity_))
                added.values =
                    result_.lasting_views.contains({op, view.position})
                        ? Values(view.operands.begin(), view.operands.end())
                        : keep_copy(builder, op, view, repeats && !view.is_written() && !view.columns()->equals(1));
            shadows.push_back(added);
        }
    }

    void add_twin(Builder& builder, const Op* op) {
        if (activity_.is_active_access(op)) return locate_adjoint(builder, op);
        if (op->is(Opcode::Matrix)) return shadow_matrix(builder, op);
        if (op->is(Opcode::CheckShadow)) return check_shadow(builder, op->operands[0]);
        if (op->is(Opcode::Part)) return;
        if (op->is(Opcode::Runtime)) return save_shadow(builder, op);
        if (op->is(Opcode::Free) && op->pool != 0 && activity_.has_shadow(op->operands[0]))
            builder.emit(Opcode::Free, {shadow(op->operands[0])})->pool = op->pool;
        if (op->results.empty()) {
            const bool moves_pointers =
                is_vector_op(op) || (op->is(Opcode::Store) && op->operands[1]->type->is_pointer());
            if (moves_pointers && activity_.has_shadow(op->operands[0]) &&
                activity_.has_shadow(points_to_.held_at(op->operands[0])))
                mirror(builder, op);
            return;
        }
        if (!activity_.has_shadow(op->result())) return;
        Value*& twin = shadows_[op->result()];
        if (info(op->code).effect == Effect::Creates)
            twin = allocate(builder, op);
        else if (op->is(Opcode::Select))
            twin = builder.select(op->operands[0], shadow(op->operands[1]), shadow(op->operands[2]));
        else
            twin = mirror(builder, op);
        if (!twin->op || !twin->name.empty()) return;
        twin->name = adjoint_name(op->result());
        if (!op->is(Opcode::Index)) twin->hint = prefixed_name("d_", op->result());
    }

    void rewrite(Block* block) {
        Builder builder(module_, block);
        for (Op* op : std::exchange(block->ops, {})) {
            builder.origin = op->origin;
            builder.append(op);
            if (op->callee)
                rewrite_call(op);
            else if (!op->regions.empty())
                rewrite_regions(op);
            else
                add_twin(builder, op);
        }
    }

    Module& module_;
    const analysis::PointsTo& points_to_;
    const analysis::Activity& activity_;
    analysis::Derivative kind_;
    Shadows& result_;
    std::unordered_map<const Value*, Value*> shadows_;
    std::map<const Function*, Signature> signatures_;
};

}  // namespace

Shadows add_shadows(Module& module, const analysis::PointsTo& points_to, const analysis::Activity& activity,
                    analysis::Effects& effects, const std::unordered_map<const Value*, Value*>& given,
                    analysis::Derivative kind) {
    Shadows result;
    find_lasting(module, points_to, effects, result);
    walk(module, [&](const Op* op) {
        if (op->is(Opcode::Load) && effects.of(op).reads.objects().contains(analysis::PointsTo::outside))
            result.may_overlap.insert(op);
    });
    FirstStores first_stores(points_to, activity, effects);
    first_stores.visit(module.entry.function->body);
    Shadower(module, points_to, activity, kind, result).run(given);
    for (const Op* store : first_stores.found) result.adjoints.erase(store);
    return result;
}

}  // namespace adjoin::autodiff
