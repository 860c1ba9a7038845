// Note [Lanes]
// Independent iterations run side by side, one in each lane of a vector. Values that are the same in
// all lanes stay scalars, so inner loops keep their form. A branch on which the lanes disagree runs
// each arm under a mask, if any lane takes it. The mask also switches off the lanes past the end of the
// loop: they read nothing, and add to nothing.
#include <algorithm>
#include <utility>

#include "analysis/shapes.h"
#include "analysis/sums.h"
#include "ir/builder.h"
#include "ir/clone.h"
#include "ir/names.h"
#include "optimize/passes.h"

namespace adjoin::optimize {
namespace {

using namespace ir;
using analysis::Shape;

class Widener {
public:
    Widener(Module& module, Op* loop, const analysis::PointsTo& points_to, const analysis::Shapes& shapes,
            const Builder& outside)
        : module_(module),
          loop_(loop),
          points_to_(points_to),
          shapes_(shapes),
          outside_(outside),
          builder_(outside),
          cloner_(module) {}

    void run() {
        Values operands = {loop_->operands[0], loop_->operands[1]};
        for (const Value* sum : loop_->results) operands.push_back(splat(outside_, module_.zero(sum->type)));
        Block* body = builder_.region([&] {
            Value* first = module_.add_argument(builder_.block, loop_->index()->type, loop_->index()->name);
            for (Value* sum : loop_->carried())
                cloner_.map(sum, module_.add_argument(builder_.block, lanes(sum->type), sum->name));
            Value* present = mask_ =
                builder_.emit(Opcode::Present, {first, loop_->operands[1]}, lanes(module_.types.boolean()))->result();
            present->name = "present";
            Value* one = strides_[loop_->index()] = module_.integer(first->type, 1);
            cloner_.map(loop_->index(), shapes_.of(loop_->index()) == Shape::Strided ? first : ramp(first, one));
            widen(loop_->body());
            builder_.origin = loop_->origin;
            for (std::size_t i = 0; i < loop_->results.size(); ++i) {
                Value* next = builder_.select(present, varying(loop_->next()[i]), cloner_(loop_->carried()[i]));
                builder_.block->yields.push_back(next);
            }
        });
        Op* widened = outside_.structured(Opcode::For, operands, {body});
        widened->in_lanes = true;
        widened->plan = loop_->plan;
        for (const auto& entry : sums_) outside_.emit(Opcode::CloseSums, {entry.second});
        for (std::size_t i = 0; i < loop_->results.size(); ++i) {
            Value* sum = loop_->results[i];
            widened->results[i]->name = sum->name.empty() ? "" : sum->name + "_lanes";
            Value* total = outside_.emit(Opcode::Total, {widened->results[i]}, sum->type)->result();
            replace(sum, outside_.binary(sum->type->is_float() ? Opcode::Sum : Opcode::Add, loop_->inits()[i], total));
        }
    }

private:
    const Type* lanes(const Type* type) { return module_.types.lanes(type); }
    Value* splat(const Builder& builder, Value* value) {
        return value->is_undefined ? module_.undefined(lanes(value->type))
                                   : builder.emit(Opcode::Splat, {value}, lanes(value->type))->result();
    }
    Value* ramp(Value* first, Value* stride) {
        return builder_.emit(Opcode::Ramp, {first, stride}, lanes(first->type))->result();
    }

    /// The layout in lanes of a private object, or of a part of it.
    const Type* layout(const Type* type, int object) {
        if (type->is(TypeKind::Array)) return module_.types.array(layout(type->element, object), type->length);
        if (shapes_.holds_lanes(object)) return lanes(type);
        const auto held = points_to_.contents().find({object, type});
        if (held == points_to_.contents().end() || held->second.empty()) return type;
        const int target = *held->second.begin();
        const Op* site = points_to_.object(target).site;
        return site && is_inside(site->parent, loop_) ? module_.types.pointer(layout(type->element, target)) : type;
    }

    const Type* type_of(const Value* value) {
        if (shapes_.of(value) == Shape::Varying) return lanes(value->type);
        return shapes_.is_private(value)
                   ? module_.types.pointer(layout(value->type->element, *points_to_.of(value).begin()))
                   : value->type;
    }

    Value* varying(Value* value) {
        if (shapes_.is_uniform(value)) return splat(builder_, cloner_(value));
        return shapes_.of(value) == Shape::Strided ? ramp(cloner_(value), strides_.at(value)) : cloner_(value);
    }

    Value* as(Value* value, const Type* type) {
        if (value->is_undefined) return module_.undefined(type);
        if (type->is(TypeKind::Lanes)) return varying(value);
        return value->is_constant() && type->is_pointer() ? module_.zero(type) : cloner_(value);
    }

    Value* stride(const Value* value, const Type* type) {
        return shapes_.is_uniform(value) ? module_.zero(type) : builder_.cast(strides_.at(value), type);
    }

    void widen(const Block* block) {
        for (Op* op : block->ops) {
            builder_.origin = op->origin;
            builder_.reverses = op->reverses;
            if (op->is(Opcode::If) && !shapes_.is_uniform(op->operands[0]))
                widen_divergent(op);
            else if (!op->regions.empty())
                widen_uniform_regions(op);
            else if (op->is(Opcode::Store) || op->is(Opcode::AddTo))
                widen_write(op);
            else if (op->is(Opcode::Load) && !shapes_.is_uniform(op->operands[0]))
                widen_gather(op);
            else
                widen_simple(op);
        }
    }

    void widen_simple(const Op* op) {
        Op* copy = cloner_.clone(op);
        if (!op->results.empty()) copy->result()->type = type_of(op->result());
        const Shape shape = op->results.empty() ? Shape::Uniform : shapes_.of(op->result());
        if (shape == Shape::Strided) strides_[op->result()] = stride_of_result(op);
        if (op->is(Opcode::Select)) {
            if (!shapes_.is_uniform(op->operands[0])) copy->operands[0] = varying(op->operands[0]);
            for (std::size_t i = 1; i < 3; ++i) copy->operands[i] = as(op->operands[i], copy->result()->type);
        } else if (shape == Shape::Varying && !op->is(Opcode::Load)) {
            std::ranges::transform(op->operands, copy->operands.begin(),
                                   [&](Value* operand) { return varying(operand); });
            if (op->result()->type->is_int() && (op->is(Opcode::Div) || op->is(Opcode::Rem)) && !is_speculatable(op))
                copy->operands[1] =
                    builder_.select(mask_, copy->operands[1], splat(builder_, module_.integer(op->result()->type, 1)));
        } else if (op->is(Opcode::Assert) && !shapes_.is_uniform(op->operands[0])) {
            Value* failing = builder_.binary(Opcode::And, mask_, builder_.invert(varying(op->operands[0])));
            copy->operands[0] =
                builder_.invert(builder_.emit(Opcode::Any, {failing}, module_.types.boolean())->result());
        } else if (is_comparison(op->code)) {
            const Type* type = type_of(op->operands[op->operands[0]->is_constant() ? 1 : 0]);
            std::ranges::transform(op->operands, copy->operands.begin(),
                                   [&](Value* operand) { return as(operand, type); });
        }
        builder_.append(copy);
    }

    Value* stride_of_result(const Op* op) {
        const Type* type = op->is(Opcode::Index) ? module_.types.offset_type() : op->result()->type;
        if (op->is(Opcode::Cast)) return stride(op->operands[0], type);
        if (op->is(Opcode::Mul)) {
            const std::size_t factor = shapes_.is_uniform(op->operands[0]) ? 0 : 1;
            return builder_.mul(stride(op->operands[1 - factor], type), cloner_(op->operands[factor]));
        }
        Value* left = stride(op->operands[0], type);
        return builder_.binary(op->is(Opcode::Sub) ? Opcode::Sub : Opcode::Add, left, stride(op->operands[1], type));
    }

    void widen_gather(const Op* op) {
        Value* address = op->operands[0];
        const Type* type = type_of(op->result());
        Op* load = shapes_.of(address) == Shape::Strided
                       ? builder_.emit(Opcode::LoadStrided, {cloner_(address), strides_.at(address), mask_}, type)
                       : builder_.emit(Opcode::Gather, {cloner_(address), mask_}, type);
        load->read_only = true;
        load->result()->name = op->result()->name;
        load->result()->hint = suggest_name(op->result());
        cloner_.map(op->result(), load->result());
    }

    /// The per-lane sums that cover a uniform address; null if it is not an offset from outside the loop.
    Value* sums_for(Value* address) {
        while (address->defined_by(Opcode::Index) &&
               (is_defined_in(address, loop_) || address->op->operands[1]->is_constant()))
            address = address->op->operands[0];
        if (is_defined_in(address, loop_)) return nullptr;
        Value*& sums = sums_[address];
        if (!sums) {
            sums = outside_.emit(Opcode::OpenSums, {address}, module_.types.pointer(lanes(address->type->element)))
                       ->result();
            sums->name = address->name.empty() ? "sums" : address->name + "_sums";
        }
        return sums;
    }

    void add_to_shared(const Op* op) {
        Value* address = cloner_(op->operands[0]);
        Value* amount = varying(op->operands[1]);
        const Shape shape = shapes_.of(op->operands[0]);
        if (shape == Shape::Varying)
            builder_.emit(Opcode::ScatterAdd, {address, amount, mask_});
        else if (shape == Shape::Strided)
            builder_.emit(Opcode::AddStrided, {address, strides_.at(op->operands[0]), amount, mask_});
        else if (Value* sums = sums_for(op->operands[0]))
            builder_.emit(Opcode::AddToSums, {sums, address, amount, mask_});
        else {
            const Type* type = op->operands[1]->type;
            Value* live = builder_.select(mask_, amount, splat(builder_, module_.zero(type)));
            builder_.emit(Opcode::AddTo, {address, builder_.emit(Opcode::Total, {live}, type)->result()});
        }
    }

    void widen_write(const Op* op) {
        if (!shapes_.is_private(op->operands[0])) return add_to_shared(op);
        Value* address = cloner_(op->operands[0]);
        Value* value = as(op->operands[1], address->type->element);
        if (shapes_.needs_mask(op))
            value = builder_.select(
                mask_, value,
                op->is(Opcode::Store) ? builder_.load(address) : splat(builder_, module_.zero(op->operands[1]->type)));
        builder_.emit(op->code, {address, value});
    }

    /// Widens a region of `op`, whose results give the types to yield.
    void widen_region(const Op* op, const Block* region) {
        widen(region);
        Values yields;
        if (op->is(Opcode::While)) yields.push_back(cloner_(region->yields.front()));
        for (const Value* result : op->results) yields.push_back(as(region->yields[yields.size()], type_of(result)));
        builder_.block->yields = yields;
    }

    void widen_uniform_regions(Op* op) {
        Values operands;
        for (Value* operand : op->operands) operands.push_back(cloner_(operand));
        for (std::size_t i = 0; op->is_loop() && i < op->results.size(); ++i)
            operands[operands.size() - op->results.size() + i] = as(op->inits()[i], type_of(op->results[i]));
        std::vector<Block*> regions;
        for (const Block* region : op->regions)
            regions.push_back(builder_.region([&] {
                for (Value* argument : region->arguments)
                    cloner_.map(argument, module_.add_argument(builder_.block, type_of(argument), argument->name));
                widen_region(op, region);
            }));
        builder_.reverses = op->reverses;
        Op* copy = builder_.structured(op->code, operands, regions);
        copy->descending = op->descending;
        for (std::size_t i = 0; i < op->results.size(); ++i) {
            copy->results[i]->name = op->results[i]->name;
            copy->results[i]->hint = op->results[i]->hint;
            cloner_.map(op->results[i], copy->results[i]);
        }
    }

    void widen_divergent(const Op* op) {
        Value* const outer = mask_;
        Value* condition = varying(op->operands[0]);
        std::vector<Op*> arms;
        for (const Block* region : op->regions) {
            mask_ = builder_.binary(Opcode::And, outer, region == op->body() ? condition : builder_.invert(condition));
            mask_->name = "taken";
            Value* any = builder_.emit(Opcode::Any, {mask_}, module_.types.boolean())->result();
            Block* taken = builder_.region([&] { widen_region(op, region); });
            Block* skipped = module_.new_block();
            for (const Value* value : taken->yields) skipped->yields.push_back(module_.undefined(value->type));
            builder_.reverses = op->reverses;
            arms.push_back(builder_.structured(Opcode::If, {any}, {taken, skipped}));
        }
        mask_ = outer;
        for (std::size_t i = 0; i < op->results.size(); ++i) {
            Value* merged = op->regions[0]->yields[i]->is_undefined ? arms[1]->results[i]
                            : op->regions[1]->yields[i]->is_undefined
                                ? arms[0]->results[i]
                                : builder_.select(condition, arms[0]->results[i], arms[1]->results[i]);
            if (merged->name.empty()) merged->name = op->results[i]->name;
            merged->hint = op->results[i]->hint;
            cloner_.map(op->results[i], merged);
        }
    }

    Module& module_;
    Op* loop_;
    const analysis::PointsTo& points_to_;
    const analysis::Shapes& shapes_;
    Builder outside_;
    Builder builder_;
    Cloner cloner_;
    /// The lanes that run the operations being widened.
    Value* mask_ = nullptr;
    std::unordered_map<const Value*, Value*> strides_;
    std::map<const Value*, Value*, ById> sums_;
};

/// Compilers vectorise a simple body themselves. They do not do so across inner loops or library calls.
bool is_worth_lanes(const Op* loop) {
    constexpr std::int64_t fewest_trips = 8;
    const Value* low = loop->operands[0];
    const Value* high = loop->operands[1];
    if (low->is_constant() && high->is_constant() && high->integer - low->integer < fewest_trips) return false;
    bool is_heavy = false;
    walk(loop->body(), [&](const Op* op) { is_heavy = is_heavy || op->is_loop() || op->is(Opcode::Math); });
    return is_heavy;
}

void widen_loops(Module& module, Block* block, const analysis::PointsTo& points_to, const analysis::Uses& uses) {
    Builder builder(module, block);
    for (Op* op : std::exchange(block->ops, {})) {
        if (op->is(Opcode::If))
            for (Block* region : op->regions) widen_loops(module, region, points_to, uses);
        bool qualifies = is_independent(op->plan) && is_worth_lanes(op);
        for (std::size_t i = 0; qualifies && i < op->results.size(); ++i) qualifies = analysis::is_sum(op, i, uses);
        if (qualifies) {
            if (const analysis::Shapes shapes(op, points_to); shapes.is_feasible()) {
                builder.origin = op->origin;
                builder.reverses = op->reverses;
                Widener(module, op, points_to, shapes, builder).run();
                continue;
            }
        }
        builder.append(op);
    }
}

}  // namespace

void run_in_lanes(Module& module) {
    Block* body = module.entry.function->body;
    widen_loops(module, body, analysis::PointsTo(module), analysis::Uses(body));
    resolve_all(body);
}

}  // namespace adjoin::optimize
